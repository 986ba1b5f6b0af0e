#pragma once

#include "host/ops/sort/key_order.hpp"

namespace tilecl::detail {

/// Sorts a line, lines[0], and moves lines[1] with it if there is one, whose items have at most 8 bytes. With
/// `adds_positions` it appends the keys' old positions instead, as uint32. Each has to fit one buffer.
void radix_sort(std::vector<Array>& lines, const KeyOrder& order, bool adds_positions = false);

}  // namespace tilecl::detail
