#pragma once

#include "host/graph/node.hpp"

namespace tilecl::detail {

/// Copies the lists that a serial reduction reads many times, so that their items lie side by side along the
/// lanes, as a matrix product packs its operands. Returns whether it has changed an input.
bool pack_lists(const std::shared_ptr<Engine>& engine, Expression& expression, std::size_t lane_axis);

}  // namespace tilecl::detail
