#include "host/io/table/missing.hpp"

#include <algorithm>

namespace tilecl::detail::table {

MissingCells::MissingCells(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (trimmed(word).empty()) continue;
    words_.emplace_back(trimmed(word));
    if (double number = 0; read_cell(word, {}, number) == Cell::number) numbers_.push_back(number);
  }
}

bool MissingCells::has_word(std::string_view cell) const {
  return !empty() && std::ranges::find(words_, trimmed(cell)) != words_.end();
}

bool MissingCells::has(std::string_view cell, Notation notation) const {
  double number = 0;
  return has_word(cell) || (!numbers_.empty() && read_cell(cell, notation, number) == Cell::number &&
                            std::ranges::find(numbers_, number) != numbers_.end());
}

}  // namespace tilecl::detail::table
