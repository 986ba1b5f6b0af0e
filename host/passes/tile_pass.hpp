#pragma once

#include <functional>

#include "host/passes/carry.hpp"
#include "host/passes/pack_tile.hpp"

// The driver's pass for operations with kernels of their own. Tiles run in C order, each on its owner, so an
// operation may carry a state from one to the next in a Carry. Call it under the engine's lock.
namespace tilecl::detail {

void for_each_tile(Engine& engine, const PackWork& work, const std::function<void(PackTile&)>& visit,
                   Relay* relay = nullptr);

}  // namespace tilecl::detail
