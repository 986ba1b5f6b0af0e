#pragma once

#include "host/io/table/labels.hpp"
#include "host/io/table/large_numbers.hpp"
#include "host/io/table/layout.hpp"
#include "host/io/table/missing.hpp"
#include "host/io/table/rows.hpp"
#include "host/io/table/tallies.hpp"

namespace tilecl::detail::table {

/// What to take from each row.
struct Request {
  Layout layout;
  DType dtype;
  bool as_labels = false;
  bool is_ragged = false;
  std::vector<std::size_t> columns{};
  std::vector<std::size_t> watched{};  ///< Only counted, in case the first rows have misled.
  MissingCells missing{};
  bool keeps_empty_rows = false;
  bool pads_rows = false;
};

/// What some rows have shown, besides their items.
struct Findings {
  explicit Findings(const Request& request)
      : tallies(request.is_ragged ? 1 : request.layout.width), changed(request.dtype) {}

  void add(const Findings& later);

  std::int64_t rows = 0;
  Tallies tallies;
  ChangedCells changed;
  Finding unfit{};  ///< The first cell that the type cannot hold, as an integer type cannot an empty one.
  std::size_t unfit_column = 0;
  Finding last_row{};               ///< With its first cell, if that hints at totals or a footnote.
  Finding hash_row{};               ///< The first that may be a comment or data, with what it was taken as.
  std::int64_t empty_row_line = 0;  ///< Of the first row of several empty cells.
  std::int64_t blank_line = 0;      ///< The first, in a table of one column.
  std::int64_t rows_above_blank = 0;
};

struct Parsed {
  Findings found;
  /// The items. Of ragged lines, only the fields.
  std::vector<std::byte> items{};
  std::vector<std::size_t> lengths{};  ///< Of ragged lines.
  Dictionary labels{};

  // Parsing stops at either.
  std::int64_t open_quote_line = 0;
  Finding fault{};
};

/// Any thread may call it. The piece starts with a row.
Parsed parse_piece(const Piece& piece, const Request& request);

}  // namespace tilecl::detail::table
