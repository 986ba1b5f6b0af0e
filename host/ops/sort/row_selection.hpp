#pragma once

#include "host/graph/node.hpp"

// Selection by kernels/sort/select_in_rows.cl, in which a group takes a row of a table.
namespace tilecl::detail {

inline constexpr std::size_t most_row_ranks = 8;

/// The first or the last `count` places of a stable sort.
struct SortedEnd {
  std::int64_t count = 0;
  bool descending = false;
  bool is_back = false;
};

/// Whether the table fits a buffer, and its rows suit a group each.
bool suits_row_selection(const Array& table);
/// For each row, the positions of the items that a sort puts at that end, in rising order.
Array end_of_rows(const Array& table, const SortedEnd& end);
/// For each row, the items that an ascending sort puts at these places. A zero is always +0.
Array ranks_of_rows(const Array& table, const std::vector<std::int64_t>& ranks);

}  // namespace tilecl::detail
