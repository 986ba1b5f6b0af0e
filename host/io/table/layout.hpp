#pragma once

#include <tilecl/io.hpp>

#include "host/io/input_file.hpp"
#include "host/io/table/cells.hpp"

namespace tilecl::detail::table {

/// How one file lays its table out.
struct Layout {
  char delimiter = ',';
  Notation notation{};
  std::int64_t first_line = 1;  ///< Of the data.
  std::size_t width = 0;
  std::size_t least_width = 0;       ///< A row may leave out the empty columns at the end.
  std::vector<std::string> names{};  ///< One for each column, or none.
  std::vector<bool> is_text{};       ///< As far as the first rows tell.
  bool has_row_names = false;        ///< In the first column, and they look like numbers.
  bool may_have_row_names = false;
  std::int64_t empty_row_line = 0;  ///< Of a row of empty cells that starts a table without a header.
  std::vector<std::string> notices{};
  std::int64_t last_line = INT64_MAX;  ///< Above the footer.

  /// "'name'", or the index.
  std::string title(std::size_t column) const;
  /// The indexes of the columns that the options name.
  std::vector<std::size_t> find(const LoadOptions& options, const std::string& file) const;
};

std::vector<Column> columns_in(const LoadOptions& options);

/// "Body Mass", "body_mass" and "BodyMass" fold to one name.
std::string folded(std::string_view name);

}  // namespace tilecl::detail::table
