#include "host/io/table/tallies.hpp"

namespace tilecl::detail::table {

void Tallies::add_word(std::size_t column, std::int64_t line, std::string_view text, bool is_wanted) {
  constexpr std::size_t enough_columns = 10000;
  if (counter(words_, column)++ > 0) return;
  if (first_words_.size() < enough_columns || (is_wanted && !has_wanted_word_))
    first_words_.emplace(column, Finding{line, std::string(text)});
  has_wanted_word_ |= is_wanted;
}

void Tallies::add(const Tallies& later) {
  for (const auto kind : {&Tallies::empty_, &Tallies::missing_, &Tallies::words_}) {
    for (std::size_t column = 0; column < (later.*kind).size(); ++column)
      counter(this->*kind, column) += (later.*kind)[column];
  }
  first_words_.insert(later.first_words_.begin(), later.first_words_.end());
}

std::int64_t Tallies::numbers(std::size_t column, std::int64_t rows) const {
  return rows - empty(column) - words(column) - (missing_.empty() ? 0 : missing_[column]);
}

}  // namespace tilecl::detail::table
