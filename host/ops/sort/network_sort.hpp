#pragma once

#include "host/ops/sort/key_order.hpp"

// Sorts many rows or segments that fit one buffer together: by a network in registers and local memory, and
// longer ones then by merges.
namespace tilecl::detail {

/// Sorts each row of lines[0]. With `adds_positions` it appends the keys' old positions in their rows, as
/// uint32.
void sort_rows(std::vector<Array>& lines, const KeyOrder& order, bool adds_positions);

/// The offsets have been checked.
Array sort_segments(const Array& x, const Array& offsets, const KeyOrder& order);

}  // namespace tilecl::detail
