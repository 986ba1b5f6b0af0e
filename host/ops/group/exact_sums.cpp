#include "host/ops/group/exact_sums.hpp"

#include <bit>
#include <cmath>
#include <numeric>
#include <tilecl/elementwise.hpp>
#include <tilecl/reduce.hpp>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/ops/group/tuning.hpp"
#include "host/passes/array_fold_pass.hpp"

namespace tilecl::detail {
namespace {

/// Every value is less than 2^top in size, and a multiple of 2^(top - limbs * bits).
struct FixedPoint {
  int top = 0;
  int bits = 0;
  int limbs = 1;
};

std::optional<FixedPoint> fixed_point_for(const Array& values, std::int64_t items) {
  constexpr int most_limbs = 5;
  const Array sizes = abs(values);
  const std::array ends{max(sizes), min(where(sizes == 0, INFINITY, sizes))};
  evaluate_together(ends, Reader::host);
  const auto largest = ends[0].item<double>();
  const double least = std::min(ends[1].item<double>(), largest);
  // Within these bounds no scale overflows, and no value comes near the denormals that a device may flush.
  const int farthest = values.dtype() == DType::float32 ? 60 : 900;
  if (!(largest < std::ldexp(1.0, farthest) && least > std::ldexp(1.0, -farthest))) return std::nullopt;
  // The digits of all the items together stay within 63 bits.
  FixedPoint point{std::ilogb(largest) + 1,
                   63 - static_cast<int>(std::bit_width(static_cast<std::uint64_t>(items)))};
  const int lowest = std::ilogb(least) + 1 - traits_of(values.dtype()).digits;
  point.limbs = (point.top - lowest + point.bits - 1) / point.bits;
  return point.limbs <= most_limbs ? std::optional(point) : std::nullopt;
}

}  // namespace

std::optional<Array> exact_sums_by_id(const Array& ids, const Array& values, std::int64_t count) {
  const std::shared_ptr<Engine>& engine = engine_of(ids);
  const DType dtype = values.dtype();
  const std::int64_t items = count_items(broadcast_shapes("the weights", ids.shape(), values.shape()));
  const std::int64_t room = engine->plan().chunk_items(DType::int64);
  if (kind_of(dtype) == Kind::complex || items == 0 || count > room) return std::nullopt;
  const std::optional<FixedPoint> point = is_inexact(dtype) ? fixed_point_for(values, items) : FixedPoint{};
  if (!point || point->limbs * count > room) return std::nullopt;

  const auto power = [&](int exponent) {
    return cast(scalar_of(std::ldexp(1.0, exponent), DType::float64), dtype);
  };
  const Scalar scale = power(point->bits - point->top);
  const Scalar base = power(point->bits);
  const auto add_tile = [&](PackTile& tile, std::optional<Array>& tables) {
    const bool is_new = !tables;
    if (is_new) tables = uninitialised(engine, {point->limbs, count}, DType::int64);
    const runtime::Buffer buffer = whole_storage(*tables)->write_whole(tile.device);
    if (is_new) tile.device.clear(buffer, tables->size() * sizeof(std::int64_t));
    const runtime::Tuning& tuning = tile.device.tuning();
    tile.launch({"group/exact_sums", {{"IS_WHOLE", is_inexact(dtype) ? 0 : 1}}},
                tile.fold_grid(group_size(tile.device, tuning[tunables::bins_group]),
                               4 * tuning[tunables::bins_groups_per_unit], INT32_MAX),
                {buffer, Uint(count), argument_of(scale), argument_of(base)});
  };
  const Array tables = *fold_tiles_into_array(
      engine, in_c_order(keyed("the weights", values, ids)), add_tile,
      [](const std::vector<Array>& all) { return std::accumulate(all.begin() + 1, all.end(), all[0]); });
  if (!is_inexact(dtype)) return cast(tables[0], dtype);
  Array sums = cast(tables[point->limbs - 1], dtype);
  for (int limb = point->limbs - 1; limb-- > 0;)
    sums = sums * std::ldexp(1.0, -point->bits) + cast(tables[limb], dtype);
  return (sums * std::ldexp(1.0, point->top - point->bits)).eval();
}

}  // namespace tilecl::detail
