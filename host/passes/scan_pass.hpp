#pragma once

#include "host/passes/pack_tile.hpp"

// The driver's pass for scans. On one rank a carry goes from each tile to the next. Several ranks first total
// their tiles, then exchange prefixes, and then all scan at once. Call it under the engine's lock.
namespace tilecl::detail {

struct ScanKernels {
  std::int64_t state_bytes = 0;
  /// Scans a tile from the states in `earlier`, and leaves those at its end in `later`. Either may be null.
  /// If the tile's form has no target, only `later` is wanted.
  std::function<void(PackTile& tile, const runtime::Buffer& earlier, const runtime::Buffer& later)> scan_tile;
  /// Replaces each row of a table of states by the total of the rows up to and including it.
  std::function<void(runtime::Device&, const runtime::Buffer& states, std::int64_t rows,
                     std::int64_t columns)>
      scan_states;
};

/// `axis` is the domain's last, or else the work's `row_axis`.
void scan_tiles(const std::shared_ptr<Engine>& engine, const PackWork& work, std::size_t axis,
                const ScanKernels& kernels);

}  // namespace tilecl::detail
