#pragma once

#include <span>

#include "host/io/table/sample.hpp"

// R writes a row's name before its cells, and pandas its index. Either leaves that column without a name.

namespace tilecl::detail::table {

/// Whether every row starts with a quoted name, as R writes it: other numbers then have no quotes.
bool has_quoted_names(std::span<const SampleRow> rows);

/// Whether the rows start with 1, 2, 3 and so on.
bool is_numbered_from_one(std::span<const SampleRow> rows);

/// Whether every row starts with a cell of only digits.
bool starts_with_digits(std::span<const SampleRow> rows);

}  // namespace tilecl::detail::table
