#pragma once

#include <tilecl/kernel.hpp>

namespace tilecl::detail {

/// The axis that is cut, and the least extent along it. It refuses arrays that cannot be cut together.
std::pair<std::size_t, std::int64_t> shortest_rows(const Blocks& blocks);

}  // namespace tilecl::detail
