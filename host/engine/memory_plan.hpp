#pragma once

#include <memory>
#include <tilecl/dtype.hpp>
#include <vector>

#include "host/core/tiling.hpp"
#include "runtime/device.hpp"

namespace tilecl::detail {

/// The sizes by which a context cuts arrays into chunks and work into tiles. The defaults set no limit.
struct MemoryPlan {
  TileBudget tile_budget = tile_budget_for(runtime::unlimited, runtime::unlimited);
  std::int64_t most_chunk_items = most_tile_items;
  std::int64_t memory_bytes = 0;         ///< The memory of the smallest device.
  std::int64_t alloc_bytes = INT64_MAX;  ///< The largest buffer that every device allows.
  std::int64_t resident_bytes = 0;       ///< What the devices that do most of the work can hold together.

  /// It is a power of two, small enough that any device holds the chunks of two tiles.
  std::int64_t chunk_bytes() const { return tile_budget.buffer_bytes; }
  std::int64_t chunk_items(DType dtype) const;
};

MemoryPlan plan_memory(const std::vector<std::unique_ptr<runtime::Device>>& devices);
/// Adapts the plan of one rank's devices to a cluster.
MemoryPlan for_cluster(MemoryPlan plan, std::int64_t ranks, bool has_gpu);

}  // namespace tilecl::detail
