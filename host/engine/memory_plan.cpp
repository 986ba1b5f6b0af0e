#include "host/engine/memory_plan.hpp"

#include <algorithm>

#include "host/core/types.hpp"
#include "host/engine/rates.hpp"

namespace tilecl::detail {

namespace {

/// Devices of like speed need tiles small enough to go round.
constexpr std::int64_t shared_tile_items = std::int64_t{1} << 25;

/// Chunks of the same number have the same owner, so they should hold the same items whatever their type.
std::int64_t items_for_any_type(const TileBudget& budget) {
  return std::min(budget.items, budget.buffer_bytes / 8);
}

}  // namespace

std::int64_t MemoryPlan::chunk_items(DType dtype) const {
  return std::min(chunk_bytes() / item_bytes(dtype), most_chunk_items);
}

MemoryPlan plan_memory(const std::vector<std::unique_ptr<runtime::Device>>& devices) {
  const std::vector<double> rates = rates_of(devices, false);
  std::uint64_t alloc = runtime::unlimited;
  std::uint64_t memory = runtime::unlimited;
  int peers = 0;
  MemoryPlan plan;
  for (std::size_t device = 0; device < devices.size(); ++device) {
    const runtime::Limits& limits = devices[device]->limits();
    alloc = std::min(alloc, limits.alloc);
    memory = std::min(memory, limits.memory);
    if (8 * rates[device] < std::ranges::max(rates)) continue;
    ++peers;
    plan.resident_bytes += static_cast<std::int64_t>(limits.memory);
  }
  plan.memory_bytes = static_cast<std::int64_t>(memory);
  plan.alloc_bytes = static_cast<std::int64_t>(alloc);
  plan.tile_budget = tile_budget_for(alloc, memory);
  if (peers > 1) plan.tile_budget.items = shared_tile_items;
  if (devices.size() > 1) plan.most_chunk_items = items_for_any_type(plan.tile_budget);
  return plan;
}

MemoryPlan for_cluster(MemoryPlan plan, std::int64_t ranks, bool has_gpu) {
  // A CPU's tiles are smaller, so that a moderate array already goes round many ranks.
  plan.tile_budget.items = has_gpu ? shared_tile_items : shared_tile_items / 8;
  plan.most_chunk_items = items_for_any_type(plan.tile_budget);
  plan.resident_bytes = plan.memory_bytes * ranks;
  return plan;
}

}  // namespace tilecl::detail
