#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace tilecl::detail::table {

struct Finding {
  std::int64_t line = 0;  ///< 0 if there is none.
  std::string text{};
};

/// Counts the cells of each column that are no numbers. A table may have millions of columns, so a kind of
/// cell takes memory only once it occurs.
class Tallies {
 public:
  explicit Tallies(std::size_t width) : width_(width) {}

  void add_empty(std::size_t column) { ++counter(empty_, column); }
  void add_missing(std::size_t column) { ++counter(missing_, column); }
  void add_word(std::size_t column, std::int64_t line, std::string_view text, bool is_wanted);
  void add(const Tallies& later);

  std::int64_t empty(std::size_t column) const { return empty_.empty() ? 0 : empty_[column]; }
  std::int64_t words(std::size_t column) const { return words_.empty() ? 0 : words_[column]; }
  /// The rest of the rows.
  std::int64_t numbers(std::size_t column, std::int64_t rows) const;
  /// Of the columns that have words. Among very many it keeps only some, but always one of a wanted column.
  const std::map<std::size_t, Finding>& first_words() const { return first_words_; }

 private:
  using Counts = std::vector<std::int64_t>;

  std::int64_t& counter(Counts& counts, std::size_t column) const {
    if (counts.empty()) counts.resize(width_);
    return counts[column];
  }

  std::size_t width_;
  Counts empty_;
  Counts missing_;
  Counts words_;
  std::map<std::size_t, Finding> first_words_;
  bool has_wanted_word_ = false;
};

}  // namespace tilecl::detail::table
