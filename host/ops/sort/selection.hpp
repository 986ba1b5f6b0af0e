#pragma once

#include "host/ops/sort/row_selection.hpp"

// The items at a few places of the sorted rows of a table, without sorting those. Call these under the lock.
namespace tilecl::detail {

/// Whether selecting so many items of each row is faster than sorting.
bool gains_by_selecting(std::int64_t rows, std::int64_t length, std::int64_t count);
/// The items that a sort puts at that end, in its order, and their positions in their rows.
std::pair<Array, Array> select_end(const Array& table, const SortedEnd& end);

/// For each row, the items at these places of an ascending sort; NaN if it has one. There is none if sorting
/// is faster.
std::optional<Array> order_statistics(const Array& table, const std::vector<std::int64_t>& ranks);

}  // namespace tilecl::detail
