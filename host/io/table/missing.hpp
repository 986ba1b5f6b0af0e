#pragma once

#include <vector>

#include "host/io/table/cells.hpp"

namespace tilecl::detail::table {

/// The cells that the option "missing" names. A number among them matches however it is spelt.
class MissingCells {
 public:
  MissingCells() = default;
  explicit MissingCells(const std::vector<std::string>& words);

  bool empty() const { return words_.empty(); }
  bool has_word(std::string_view cell) const;
  bool has(std::string_view cell, Notation notation) const;

 private:
  std::vector<std::string> words_;
  std::vector<double> numbers_;
};

}  // namespace tilecl::detail::table
