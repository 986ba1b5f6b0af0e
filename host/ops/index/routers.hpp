#pragma once

#include "host/passes/routing_pass.hpp"

namespace tilecl::detail {

/// For keys that are addresses in the table. One outside it goes to the nearest window.
Router router_by_address();
/// For keys that are searched for in a sorted line, which has their type.
Router router_by_search(const Array& sorted, bool takes_equal);

}  // namespace tilecl::detail
