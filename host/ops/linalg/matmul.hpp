#pragma once

#include "host/graph/node.hpp"

namespace tilecl::detail {

/// The definition of a product of matrices that has not run yet. Its one setting is the ProductPrecision.
/// Call it under the engine's lock.
Postponed waiting_product(const Array& a, const Array& b, const std::vector<std::int64_t>& settings);

}  // namespace tilecl::detail
