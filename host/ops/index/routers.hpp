#pragma once

#include "host/passes/routing_pass.hpp"

namespace tilecl::detail {

/// For keys that are addresses in the table. One outside it goes to the nearest window.
Router router_by_address();
/// Addresses of at most `largest`, as a line of the narrowest type, since routing moves them several times.
Array as_address_keys(const Array& addresses, std::int64_t largest);

/// For keys that are searched for in a sorted line, which has their type.
Router router_by_search(const Array& sorted, bool takes_equal);

}  // namespace tilecl::detail
