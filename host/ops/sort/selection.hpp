#pragma once

#include "host/graph/node.hpp"

// The items at a few places of the sorted rows of a table, without sorting those.
namespace tilecl::detail {

/// The first or the last `count` places of a stable sort.
struct SortedEnd {
  std::int64_t count = 0;
  bool descending = false;
  bool is_back = false;
};

/// Whether selecting is faster than sorting the rows.
bool gains_by_selecting(std::int64_t rows, std::int64_t length, std::int64_t count);
/// The items that a sort puts there, in its order, and their positions in their rows.
std::pair<Array, Array> select_end(const Array& table, const SortedEnd& end);

/// Whether such rows are long enough for select_ranks().
bool may_select_ranks(std::int64_t rows, std::int64_t length);
/// The items of each row at these places of an ascending sort, as one line for each place. A row with a NaN
/// gives NaN. There are none if the places are so many that sorting is faster, or if a sample has misled it.
std::vector<Array> select_ranks(const Array& table, const std::vector<std::int64_t>& ranks);

}  // namespace tilecl::detail
