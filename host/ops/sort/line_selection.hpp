#pragma once

#include "host/graph/node.hpp"

namespace tilecl::detail {

inline constexpr std::size_t most_line_ranks = 32;

/// The items that an ascending sort of a long line puts at these places; NaN if it has one. A histogram finds
/// the next digit of them all, so the line is read once for every 11 bits of its type. Call it under the
/// lock.
Array ranks_of_line(const Array& line, const std::vector<std::int64_t>& ranks);

}  // namespace tilecl::detail
