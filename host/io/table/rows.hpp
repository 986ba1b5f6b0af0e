#pragma once

#include <vector>

#include "host/io/libraries/csv.hpp"
#include "host/io/table/text_file.hpp"

namespace tilecl::detail::table {

/// The delimiter of a table with one column.
inline constexpr char no_delimiter = '\x1F';

inline constexpr const char* bad_quote =
    "has a quote that is out of place or never closed; put the whole cell in quotes, and double those within "
    "it";

/// What is wrong with a row of that many cells, as the end of a sentence about its line.
std::string wrong_width(std::size_t cells, std::size_t width, std::int64_t line_of_width = 0);

/// Refuses a character that cannot part cells.
void check_delimiter(char delimiter);

/// Cuts a piece into rows of cells, one at a time. A space as the delimiter stands for any run of blanks.
class Rows {
 public:
  Rows(const Piece& piece, char delimiter);
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows() { csv_free(&parser_); }

  /// False at the end, and at a row whose quotes are wrong.
  bool next();

  /// `take` gets the remaining text, and returns the length of its first line to pass over that, or else 0.
  template <class Take>
  bool offer_line(Take take) {
    const std::size_t length = rest_.empty() ? 0 : take(rest_);
    rest_.remove_prefix(length);
    next_line_ += length > 0 ? 1 : 0;
    return length > 0;
  }
  /// The line that is offered.
  std::int64_t next_line() const { return next_line_; }

  enum class Fault { none, open_quote, stray_quote };
  Fault fault() const { return fault_; }

  /// Where the row starts.
  std::int64_t line() const { return line_; }
  /// That line as it is written.
  std::string_view text() const { return text_; }
  /// A # and then a blank, another # or nothing. Such a line has no cells.
  bool is_comment() const;
  bool is_blank() const;

  std::size_t size() const { return cells_.size(); }
  std::string_view operator[](std::size_t cell) const { return cells_[cell]; }

 private:
  void split_line();
  void parse_line();
  void parse_row();
  bool has_strict_quotes(std::string_view row) const;

  csv_parser parser_{};
  char delimiter_;
  std::string_view rest_;
  std::int64_t next_line_;
  std::int64_t line_ = 0;
  std::string_view text_;
  std::vector<std::string_view> cells_;
  std::string unquoted_;
  std::vector<std::size_t> unquoted_ends_;
  bool has_ended_ = false;
  Fault fault_ = Fault::none;
};

}  // namespace tilecl::detail::table
