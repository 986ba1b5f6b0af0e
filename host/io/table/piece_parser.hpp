#pragma once

#include "host/io/table/labels.hpp"
#include "host/io/table/layout.hpp"
#include "host/io/table/rows.hpp"

namespace tilecl::detail::table {

/// What to take from each row.
struct Request {
  Layout layout;
  DType dtype;
  bool as_labels = false;
  bool is_ragged = false;
  std::vector<std::size_t> columns{};
  std::vector<std::size_t> watched{};  ///< Only counted, in case the first rows have misled.
};

struct Finding {
  std::int64_t line = 0;  ///< 0 if there is none.
  std::string text{};
};

/// What the cells of one column have been.
struct Tally {
  std::int64_t numbers = 0;
  std::int64_t words = 0;
  std::int64_t missing = 0;
  Finding first_word{};
  Finding first_unfit{};  ///< Which an empty cell is too, for an integer type.

  void add(const Tally& later);
};

struct Parsed {
  /// The items. Of ragged lines, only the fields.
  std::vector<std::byte> items{};
  std::int64_t rows = 0;
  std::vector<std::size_t> lengths{};  ///< Of ragged lines.
  std::vector<Tally> tallies{};
  Dictionary labels{};
  Finding last_row{};  ///< With its first cell, if that hints at totals or a footnote.
  Finding hash_row{};  ///< The first that may be a comment or data, with what it was taken as.

  // Parsing stops at either.
  std::int64_t open_quote_line = 0;
  Finding fault{};
};

/// Any thread may call it. The piece starts with a row.
Parsed parse_piece(const Piece& piece, const Request& request);

}  // namespace tilecl::detail::table
