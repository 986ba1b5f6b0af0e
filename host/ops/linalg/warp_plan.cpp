#include "host/ops/linalg/warp_plan.hpp"

#include <algorithm>
#include <utility>

#include "host/codegen/device_checks.hpp"
#include "host/ops/linalg/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

constexpr std::int64_t small_side = 64;
constexpr std::int64_t thin_side = 16;

/// Each list has the largest tiles first, and a thin one last.
std::vector<WarpPlan> plain_plans(const runtime::Tuning& tuning, const ProductMethod& method) {
  const std::int64_t bytes = item_bytes(method.operand);
  const std::int64_t side = std::max(power_below(tuning[tunables::prefetch_side]), small_side);
  const std::int64_t warp_columns =
      std::clamp<std::int64_t>(power_below(tuning[tunables::prefetch_row_bytes]) / bytes, 16, side / 2);
  const std::int64_t group = 2 * (side / warp_columns) * 32;
  const std::int64_t depth =
      std::max(power_below(tuning[tunables::prefetch_depth]), group * 16 / bytes / side);
  return {{method, side, side, depth, side / 2, warp_columns},
          {method, small_side, small_side, 128 / bytes, 32, std::min<std::int64_t>(warp_columns, 32)},
          {method, 512 / bytes, thin_side, 16, 128 / bytes, 16}};
}

std::vector<WarpPlan> nvidia_plans(const ProductMethod& method, std::int64_t depth) {
  if (method.units == Units::nvidia_double_mma)
    return {{method, 128, 128, 16, 64, 32, 4}, {method, 64, 64, 16, 32, 32}, {method, 64, 16, 16, 16, 16}};
  if (method.slices == 0) {
    return {{method, 128, 256, 64, 64, 64, 4},
            {method, 128, 128, 32, 64, 64, 3},
            {method, 64, 64, 32, 32, 32, 3},
            {method, 64, 16, 32, 16, 16}};
  }
  const WarpPlan thin{method, 64, 16, 32, 16, 16};
  // With short sums, several groups on a compute unit hide each other's first loads and stores.
  if (depth <= 128) return {{method, 64, 64, 16, 32, 32}, thin};
  // Three slices need two sums for each result.
  const WarpPlan large = method.slices == 3 ? WarpPlan{method, 128, 128, 16, 64, 32}
                                            : WarpPlan{method, 128, 256, 32 / method.slices, 64, 64};
  return {large, {method, 64, 64, 32, 32, 32}, thin};
}

/// These are as large as compile without spilled registers.
std::vector<WarpPlan> other_vendors_plans(const ProductMethod& method) {
  const std::int64_t warp_size = shape_of(method.units, 2).warp_size;
  const std::int64_t warp_rows = warp_size >= 32 ? 32 : 16;
  const std::int64_t warp_columns = warp_size == 64 || warp_size == 16 ? 32 : 16;
  return {{method, small_side, small_side, method.slices > 0 ? 16 : 32, warp_rows, warp_columns}};
}

/// At most what kernels/linalg/product/panels.cl declares.
std::int64_t local_bytes(const WarpPlan& plan) {
  const std::int64_t bytes = plan.method.staged_bytes();
  const std::int64_t padding = plan.method.units == Units::nvidia_mma ? 0 : bytes == 2 ? 8 : 4;
  const auto panel = [&](std::int64_t side) {
    const bool is_turned = plan.method.units == Units::plain;
    return side * plan.depth + padding * (is_turned ? plan.depth : std::max(side, plan.depth));
  };
  return plan.stages * std::max(plan.method.slices, 1) * (panel(plan.rows) + panel(plan.columns)) * bytes;
}

bool fits(runtime::Device& device, const WarpPlan& plan) {
  const auto bytes = static_cast<std::uint64_t>(local_bytes(plan));
  return std::cmp_less_equal(plan.group(), device.limits().group) &&
         (bytes <= device.limits().local || bytes <= checked_local_bytes(device)) &&
         (plan.method.slices == 0 || fits(device, plan.for_flagged_tiles()));
}

}  // namespace

std::int64_t WarpPlan::tiles(const ProductSize& size) const {
  return size.count * divide_up(size.rows, rows) * divide_up(size.columns, columns);
}

WarpPlan WarpPlan::through_registers() const {
  WarpPlan plan = *this;
  plan.stages = 2;
  // The sums leave no registers for more terms.
  plan.depth = std::min<std::int64_t>(depth, 32);
  return plan;
}

WarpPlan WarpPlan::for_flagged_tiles() const {
  return {
      {}, rows, columns, rows > small_side ? 8 : 16, rows / 2, std::clamp<std::int64_t>(columns / 4, 16, 64)};
}

std::optional<WarpPlan> plan_warps(runtime::Device& device, const ProductMethod& method,
                                   const ProductSize& size) {
  constexpr std::int64_t long_side = 1024;
  const bool is_nvidia = method.units == Units::nvidia_mma || method.units == Units::nvidia_double_mma;
  std::vector<WarpPlan> plans = method.units == Units::plain ? plain_plans(device.tuning(), method)
                                : is_nvidia                  ? nvidia_plans(method, size.depth)
                                                             : other_vendors_plans(method);
  const bool is_thin = size.columns <= 2 * thin_side;
  if (size.rows <= 2 * thin_side || (is_thin && size.rows < long_side)) return std::nullopt;
  std::erase_if(plans, [&](const WarpPlan& plan) { return (plan.columns == thin_side) != is_thin; });
  for (const WarpPlan& plan : plans) {
    // A tile that is mostly padding gains nothing by its size.
    const bool fills_device = size.rows > plan.rows * 3 / 4 && size.columns > plan.columns * 3 / 4 &&
                              std::cmp_greater_equal(plan.tiles(size), device.description().compute_units);
    if ((fills_device || &plan == &plans.back()) && fits(device, plan)) return plan;
  }
  return std::nullopt;
}

std::int64_t rows_in_full_waves(const WarpPlan& plan, const ProductSize& size, std::int64_t compute_units) {
  constexpr std::int64_t long_sum = 1024;
  constexpr std::int64_t few_waves = 32;
  // A compute unit's registers hold 256 such work-items.
  const std::int64_t wave = compute_units * std::max<std::int64_t>(256 / plan.group(), 1);
  const std::int64_t across = divide_up(size.columns, plan.columns);
  const std::int64_t waves = plan.tiles(size) / wave;
  const std::int64_t full_rows = waves * wave / across * plan.rows;
  const bool gains = size.count == 1 && size.depth >= long_sum && plan.columns > small_side &&
                     waves <= few_waves && full_rows > 0 &&
                     2 * divide_up(size.rows - full_rows, plan.rows) * across <= wave;
  return gains ? std::min(full_rows, size.rows) : size.rows;
}

}  // namespace tilecl::detail
