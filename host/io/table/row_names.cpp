#include "host/io/table/row_names.hpp"

#include <algorithm>

namespace tilecl::detail::table {

bool has_quoted_names(std::span<const SampleRow> rows) {
  const auto is_quoted = [](const SampleRow& row) {
    // A number with a comma has its quotes for that.
    return row.starts_with_quote &&
           (row.kinds[0] != Cell::number || row.cells[0].find(',') == std::string_view::npos);
  };
  const auto quotes_numbers = [](const SampleRow& row) {
    return row.quotes_all && std::count(row.kinds.begin() + 1, row.kinds.end(), Cell::number) > 0;
  };
  return !rows.empty() && std::ranges::all_of(rows, is_quoted) && std::ranges::none_of(rows, quotes_numbers);
}

bool is_numbered_from_one(std::span<const SampleRow> rows) {
  std::int64_t number = 0;
  return rows.size() > 1 && std::ranges::all_of(rows, [&](const SampleRow& row) {
           return row.cells[0] == std::to_string(++number);
         });
}

bool starts_with_digits(std::span<const SampleRow> rows) {
  return !rows.empty() && std::ranges::all_of(rows, [](const SampleRow& row) {
    return !row.cells[0].empty() && row.cells[0].find_first_not_of("0123456789") == std::string_view::npos;
  });
}

}  // namespace tilecl::detail::table
