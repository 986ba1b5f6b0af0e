#pragma once

#include "host/codegen/parameters.hpp"
#include "runtime/device.hpp"

namespace tilecl::detail {

/// Runs one tile of a map whose neighbouring items share loads: a stencil, a window, or all pairs of two
/// lists. Returns whether it has. A map with a serial reduction always runs here.
bool launch_in_patches(runtime::Device& device, const Expression& expression, const Shape& extents,
                       std::span<const Binding> bindings);

}  // namespace tilecl::detail
