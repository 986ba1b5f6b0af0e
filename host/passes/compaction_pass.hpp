#pragma once

#include "host/passes/tile_pass.hpp"

// The driver's pass for tiles that each keep some of their items. Call it under the engine's lock.

namespace tilecl::detail {

/// Enqueues work that puts the tile's kept values at the start of `values`, and their number, as 32 bits, in
/// `count`.
using Keep = std::function<void(PackTile& tile, const runtime::Buffer& values, const runtime::Buffer& count)>;

/// The line of all that the tiles keep of the expression, in C order. Its size cannot be inferred.
Array kept_items(const std::shared_ptr<Engine>& engine, Expression expression, const Keep& keep);

}  // namespace tilecl::detail
