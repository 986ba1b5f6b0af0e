#pragma once

#include "host/passes/window_pass.hpp"

// Gathers and scatters in which each tile of addresses meets every window that it reaches.
namespace tilecl::detail {

Array gather_from(const Storage& table, const Array& addresses, const Windows& windows);
void scatter_into(Storage& target, const Array& addresses, const Array& values, const Windows& windows);

}  // namespace tilecl::detail
