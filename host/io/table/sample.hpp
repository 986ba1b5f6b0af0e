#pragma once

#include <memory>
#include <tilecl/io.hpp>

#include "host/io/table/cells.hpp"
#include "host/io/table/text_file.hpp"

// The first rows of a table, from which its layout is recognised.

namespace tilecl::detail::table {

/// A column is text only if words far outnumber its numbers; otherwise a word in it is a fault.
inline bool is_numeric(std::int64_t numbers, std::int64_t words) { return 3 * numbers >= words; }

struct SampleRow {
  std::int64_t line = 0;
  std::int64_t next_line = 0;  ///< After its last one.
  std::vector<std::string_view> cells{};
  std::unique_ptr<const std::string> text{};  ///< Of all the cells, which take less memory so.
  std::vector<Cell> kinds{};                  ///< With either decimal mark, unless one was given.
  bool starts_with_hash = false;
  bool starts_with_quote = false;
  bool quotes_all = false;
  bool follows_blank = false;
  std::string comment_above{};

  std::size_t count(Cell kind) const;
  /// Without the empty cells at its end.
  std::size_t used_width() const;
};

/// The rows that are neither blank nor comments, under one delimiter.
struct Sample {
  char delimiter = ',';
  std::vector<SampleRow> rows{};
  std::size_t width = 0;            ///< The most common one.
  std::int64_t bad_quote_line = 0;  ///< Where it ends early.
  std::int64_t empty_row_line = 0;  ///< Of the first row of several empty cells, if that is above all others.
};

/// The start of the table, after `skip_rows` and a sep= line, whose delimiter goes into `options`.
Piece read_head(const InputFile& file, LoadOptions& options, std::int64_t last_line);

Sample sample_of(const Piece& head, char delimiter, const LoadOptions& options);

/// The sample under the given delimiter, or under the one that suits the table best.
Sample best_sample(const InputFile& file, const Piece& head, const LoadOptions& options, bool as_labels);

/// What a cell says about the decimal mark, if anything.
std::optional<Notation> notation_shown(std::string_view cell, char delimiter);

}  // namespace tilecl::detail::table
