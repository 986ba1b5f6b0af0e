#pragma once

#include <map>
#include <vector>

#include "host/io/table/layout.hpp"

// Numbers in text that are too large for a floating-point type: it rounds whole ones, and makes others
// infinite.

namespace tilecl::detail::table {

/// Of an item of a floating-point or complex type.
double real_part_at(const std::byte* item, DType dtype);

/// What it takes to keep a number, from the least to the most.
enum class Need { int64, uint64, float64, text };

/// The "dtype" that meets it.
std::string_view dtype_for(Need need);

/// Nothing if the text has survived being read as `value`, or has only lost digits of a fraction.
std::optional<Need> need_of(std::string_view text, Notation notation, DType dtype, double value);

/// Such as "float32 rounds the whole number 16777217".
std::string loss_text(std::string_view text, DType dtype, double value);

/// For each of a few columns, the first of the changed cells that need the most.
class ChangedCells {
 public:
  explicit ChangedCells(DType dtype) : dtype_(dtype) {}

  void check(std::size_t column, std::int64_t line, std::string_view text, Notation notation, double value);
  void add(const ChangedCells& later);

  std::vector<std::string> notices(const std::string& file, const Layout& layout, bool is_ragged) const;

 private:
  struct Change {
    Need need;
    std::int64_t line;
    std::string loss;
  };

  bool has_room_for(std::size_t column) const;
  void keep(std::size_t column, const Change& change);

  DType dtype_;
  std::map<std::size_t, Change> changes_;
};

}  // namespace tilecl::detail::table
