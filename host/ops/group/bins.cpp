#include "host/ops/group/bins.hpp"

#include <algorithm>
#include <bit>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/group.hpp>
#include <tilecl/order.hpp>
#include <tilecl/reshape.hpp>

#include "host/codegen/vendor_paths.hpp"
#include "host/core/shape.hpp"
#include "host/driver/tuning.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/ops/group/tuning.hpp"
#include "host/passes/publication.hpp"
#include "host/passes/tile_pass.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

constexpr std::int64_t smallest_group = 32;

/// Bins that one pass takes. float32 has to hold their numbers exactly.
std::int64_t window_of(const Array& x, DType dtype) {
  return std::min<std::int64_t>(engine_of(x)->chunk_items(dtype), 1 << 24);
}

/// Joins what `pass` gives for each window of bins.
template <class Pass>
Array by_windows(const Array& keys, std::int64_t count, DType dtype, Pass pass) {
  const std::shared_ptr<Engine>& engine = engine_of(keys);
  return engine->locked([&] {
    if (engine->is_dry()) return uninitialised(engine, {count}, dtype);
    const std::int64_t window = window_of(keys, size_of(dtype) > 8 ? dtype : DType::int64);
    if (count <= window && count > 0) return pass(0, count);
    Array result = uninitialised(engine, {count}, dtype);
    for (std::int64_t first = 0; first < count; first += window)
      result.assign({Slice{first, first + window}}, pass(first, std::min(window, count - first)));
    return result;
  });
}

/// A total for each device, so that none waits for another.
class DeviceTotals {
 public:
  std::optional<Array>& of(const PackTile& tile) { return totals_[*tile.engine.pinned_device()]; }

  Array sum(const Array& like, std::int64_t count, DType dtype) const {
    std::vector<Array> own;
    for (const auto& entry : totals_) own.push_back(*entry.second);
    std::optional<Array> all;
    for (const Array& total : published(engine_of(like), own)) all = all ? *all + total : total;
    return all ? *all : zeros(like.context(), {count}, dtype);
  }

 private:
  std::map<std::size_t, std::optional<Array>> totals_;
};

/// The source and the arguments of kernels/group/binning.cl.
class BinningKernel {
 public:
  BinningKernel(const Array& keys, const Binning& bins)
      : bins_(bins), is_double_(keys.dtype() == DType::float64) {
    const DType dtype = keys.dtype();
    preamble_ = fmt::format("typedef {} distance_t;\ntypedef {} estimate_t;", traits_of(dtype).computed,
                            is_double_ ? "double" : "float");
    if (bins.reach > 0) starts_ = array(keys.context(), dtype, bins.starts, {bins.last + 1});
  }

  KernelRecipe recipe(std::string_view name) const {
    return {.name = name, .defines = {{"BY_EDGES", bins_.by_edges ? 1 : 0}}, .preamble = preamble_};
  }

  void add_to(runtime::Arguments& arguments, runtime::Device& device) const {
    for (const Scalar& end : {bins_.low, bins_.high})
      arguments.add_bytes({end.bytes.data(), size_of(end.dtype)});
    arguments.add<std::uint32_t>(bins_.last);
    arguments.add(starts_ ? whole_storage(*starts_)->read_whole(device) : nullptr);
    for (const double number : {bins_.scale, bins_.shift, bins_.sure_above, bins_.sure_below})
      is_double_ ? arguments.add<double>(number) : arguments.add<float>(number);
    arguments.add<std::uint32_t>(bins_.reach);
  }

 private:
  const Binning& bins_;
  bool is_double_;
  std::string preamble_;
  std::optional<Array> starts_;
};

std::int64_t local_bytes_for_bins(const runtime::Device& device) {
  return power_below(std::min<std::int64_t>(device.tuning()[tunables::bins_kib] << 10,
                                            static_cast<std::int64_t>(device.limits().local)));
}

Array counted(const Array& keys, const std::optional<Binning>& bins, std::int64_t count) {
  DeviceTotals totals;
  if (!bins) return totals.sum(keys, count, DType::int64);
  const BinningKernel kernel(keys, *bins);
  for_each_tile(*engine_of(keys), in_c_order(keyed("a histogram", keys, keys)), [&](PackTile& tile) {
    constexpr std::int64_t banks = 32;
    const runtime::Tuning& tuning = tile.device.tuning();
    std::optional<Array>& total = totals.of(tile);
    const bool is_new = !total;
    if (is_new) total = uninitialised(engine_of(keys), {count}, DType::int64);
    const runtime::Buffer counts = whole_storage(*total)->write_whole(tile.device);
    if (is_new) tile.device.clear(counts, count * sizeof(std::int64_t));

    const std::int64_t group = group_size(tile.device, tuning[tunables::bins_group]);
    const std::int64_t room = local_bytes_for_bins(tile.device) / 4;
    const std::int64_t copies = power_below(std::min({room / (bins->last + 1), banks, group}));
    KernelRecipe recipe = kernel.recipe("group/count_bins");
    recipe.defines.push_back({"CAPACITY", bins->last < room ? room : 0});
    tile.launch(recipe, tile.fold_grid(group, tuning[tunables::bins_groups_per_unit], INT32_MAX),
                [&](runtime::Arguments& arguments) {
                  kernel.add_to(arguments, tile.device);
                  arguments.add(counts);
                  arguments.add<std::uint32_t>(std::countr_zero<std::uint64_t>(copies));
                });
  });
  return totals.sum(keys, count, DType::int64);
}

/// Each window of bins takes a pass, and a sort about as long as this many.
std::int64_t most_unsorted_bins(const runtime::Device& device, DType dtype) {
  constexpr std::int64_t most_windows = 8;
  return most_windows * local_bytes_for_bins(device) / item_bytes(dtype) /
         std::min(device.tuning()[tunables::map_group], smallest_group);
}

/// One tile's sums, a row for each span.
Array partial_sums(PackTile& tile, const Array& like, std::int64_t first, std::int64_t count) {
  // A work-item's sums stay accurate for about this many items.
  constexpr std::int64_t longest_run = 8192;
  const runtime::Tuning& tuning = tile.device.tuning();
  const DType dtype = like.dtype();
  const std::int64_t capacity = local_bytes_for_bins(tile.device) / item_bytes(dtype);
  const std::int64_t group = group_size(
      tile.device,
      std::min({tuning[tunables::map_group], std::max(capacity / count, smallest_group), capacity}));
  const std::int64_t windows = divide_up(count, capacity / group);
  const auto units = static_cast<std::int64_t>(tile.device.description().compute_units);
  const std::int64_t groups_per_unit =
      std::max(divide_up(4 * tuning[tunables::bins_groups_per_unit], windows),
               needs_fp64(dtype) ? 1 : tile.packs() * tile.form.lanes / (units * group * longest_run));
  PackGrid grid = tile.fold_grid(group, groups_per_unit, tile.engine.chunk_items(dtype) / count);
  Array sums = uninitialised(engine_of(like), {grid.spans, count}, dtype);
  grid.spans *= windows;
  tile.launch({"group/sum_bins", {{"CAPACITY", capacity}}}, grid, [&](runtime::Arguments& arguments) {
    arguments.add<std::int64_t>(first);
    arguments.add<std::uint32_t>(count);
    arguments.add(whole_storage(sums)->write_whole(tile.device));
  });
  tile.release();
  return sums;
}

}  // namespace

Array counts_by_edges(const Array& keys, std::span<const Edge> edges) {
  const std::int64_t all = std::ssize(edges) - 1;
  return by_windows(keys, all, DType::int64, [&](std::int64_t first, std::int64_t count) {
    return counted(
        keys, binning_by_edges(keys.dtype(), edges.subspan(first, count + 1), first + count == all), count);
  });
}

Array bins_by_edges(const Array& keys, std::span<const Edge> edges) {
  const std::shared_ptr<Engine>& engine = engine_of(keys);
  const std::int64_t all = std::ssize(edges) - 1;
  const std::int64_t window = window_of(keys, DType::int64);
  return engine->locked([&] {
    Array numbers = full(keys.context(), keys.shape(), -1);
    for (std::int64_t first = 0; first < all; first += window) {
      const std::int64_t count = std::min(window, all - first);
      const auto bins = binning_by_edges(keys.dtype(), edges.subspan(first, count + 1), first + count == all);
      if (!bins) continue;
      const BinningKernel kernel(keys, *bins);
      const Array found = uninitialised(engine, keys.shape(), DType::int32);
      const Array blank = zeros(keys.context(), {}, DType::int32);
      for_each_tile(
          *engine, in_c_order(keyed("a histogram", blank, keys), whole_storage(found)), [&](PackTile& tile) {
            tile.launch(kernel.recipe("group/bin_numbers"), tile.map_grid(),
                        [&](runtime::Arguments& arguments) { kernel.add_to(arguments, tile.device); });
          });
      numbers = where(found < 0, numbers, cast(found, DType::int64) + first);
    }
    return numbers;
  });
}

Array counts_by_id(const Array& ids, std::int64_t count) {
  return by_windows(ids, count, DType::int64, [&](std::int64_t first, std::int64_t bins) {
    return counted(
        ids, fits(first, ids.dtype()) ? std::optional(binning_by_id(ids.dtype(), first, bins)) : std::nullopt,
        bins);
  });
}

Array sums_by_id(const Array& ids, const Array& values, std::int64_t count) {
  Engine& engine = *engine_of(ids);
  const auto most_bins = [&] {
    return least_of_ranks(engine, most_unsorted_bins(*engine.devices()[0], values.dtype()));
  };
  if (!engine.is_dry() && count > engine.locked(most_bins)) {
    const Shape shape = broadcast_shapes("the weights", ids.shape(), values.shape());
    const auto line = [&](const Array& x) {
      return reshape(broadcast_to("the weights", x, shape), {count_items(shape)});
    };
    const auto [keys, weights] = sort_by_key(line(ids), line(values));
    return segment_sum(weights, searchsorted(keys, arange(ids.context(), count + 1,
                                                          count < INT32_MAX ? DType::int32 : DType::int64)));
  }
  return by_windows(ids, count, values.dtype(), [&](std::int64_t first, std::int64_t bins) {
    DeviceTotals totals;
    for_each_tile(*engine_of(ids), in_c_order(keyed("the weights", values, ids)), [&](PackTile& tile) {
      const Array sums = sum(partial_sums(tile, values, first, bins), {0});
      std::optional<Array>& total = totals.of(tile);
      total = total ? (*total + sums).eval() : sums;
    });
    return totals.sum(ids, bins, values.dtype());
  });
}

}  // namespace tilecl::detail
