#include "host/ops/group/bins.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/group.hpp>
#include <tilecl/order.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/driver/agreement.hpp"
#include "host/driver/tuning.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/inference.hpp"
#include "host/graph/views.hpp"
#include "host/ops/group/exact_sums.hpp"
#include "host/ops/group/tuning.hpp"
#include "host/ops/index/routers.hpp"
#include "host/passes/array_fold_pass.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

constexpr std::int64_t smallest_group = 32;

/// The bins that one pass takes. float32 has to hold their numbers exactly.
Windows windows_of_bins(const Array& keys, std::int64_t count, DType dtype) {
  const std::int64_t room = engine_of(keys)->plan().chunk_items(size_of(dtype) > 8 ? dtype : DType::int64);
  return {{0, count}, std::min<std::int64_t>(room, 1 << 24)};
}

/// Joins what `pass` gives for each window of bins.
template <class Pass>
Array by_windows(const Array& keys, const Windows& windows, DType dtype, Pass pass) {
  if (windows.count() == 1) return pass(windows.range);
  Array result = uninitialised(engine_of(keys), {windows.range.size}, dtype);
  for (std::int64_t number = 0; number < windows.count(); ++number) {
    const Window window = windows[number];
    result.assign({Slice{window.first, window.first + window.size}}, pass(window));
  }
  return result;
}

/// Folds the tiles of the expression into `count` bins.
Array totals_of(const Array& keys, Expression expression, std::int64_t count, DType dtype,
                const UpdateState& update) {
  const auto add_up = [](const std::vector<Array>& totals) {
    return std::accumulate(totals.begin() + 1, totals.end(), totals[0],
                           [](const Array& a, const Array& b) { return a + b; });
  };
  const std::optional<Array> totals =
      fold_tiles_into_array(engine_of(keys), in_c_order(std::move(expression)), update, add_up);
  return totals ? *totals : zeros(keys.context(), {count}, dtype);
}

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

  Arguments arguments(runtime::Device& device) const {
    Arguments arguments{argument_of(bins_.low), argument_of(bins_.high), Uint(bins_.last),
                        starts_ ? whole_storage(*starts_)->read_whole(device) : nullptr};
    for (const double number : {bins_.scale, bins_.shift, bins_.sure_above, bins_.sure_below})
      is_double_ ? arguments.add(Double(number)) : arguments.add(Float(number));
    arguments.add(Uint(bins_.reach));
    return arguments;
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
  if (!bins) return zeros(keys.context(), {count}, DType::int64);
  const BinningKernel kernel(keys, *bins);
  const auto count_tile = [&](PackTile& tile, std::optional<Array>& total) {
    constexpr std::int64_t banks = 32;
    const runtime::Tuning& tuning = tile.device.tuning();
    const bool is_new = !total;
    if (is_new) total = uninitialised(engine_of(keys), {count}, DType::int64);
    const runtime::Buffer counts = whole_storage(*total)->write_whole(tile.device);
    if (is_new) tile.device.clear(counts, count * sizeof(std::int64_t));

    const std::int64_t group = group_size(tile.device, tuning[tunables::bins_group]);
    const std::int64_t room = local_bytes_for_bins(tile.device) / 4;
    const std::int64_t copies = power_below(std::min({room / (bins->last + 1), banks, group}));
    KernelRecipe recipe = kernel.recipe("group/count_bins");
    recipe.defines.push_back({"CAPACITY", bins->last < room ? room : 0});
    tile.launch(
        recipe, tile.fold_grid(group, tuning[tunables::bins_groups_per_unit], INT32_MAX),
        kernel.arguments(tile.device) + Arguments{counts, Uint(std::countr_zero<std::uint64_t>(copies))});
  };
  return totals_of(keys, keyed("a histogram", keys, keys), count, DType::int64, count_tile);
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
  PackGrid grid = tile.fold_grid(group, groups_per_unit, tile.engine.plan().chunk_items(dtype) / count);
  Array sums = uninitialised(engine_of(like), {grid.spans, count}, dtype);
  grid.spans *= windows;
  tile.launch({"group/sum_bins", {{"CAPACITY", capacity}}}, grid,
              {Long(first), Uint(count), whole_storage(sums)->write_whole(tile.device)});
  tile.release();
  return sums;
}

Array sums_by_sorting(const Array& ids, const Array& values, std::int64_t count) {
  const Shape shape = broadcast_shapes("the weights", ids.shape(), values.shape());
  const auto line = [&](const Array& x) {
    return reshape(broadcast_to("the weights", x, shape), {count_items(shape)});
  };
  const auto [keys, weights] = sort_by_key(line(ids), line(values));
  return segment_sum(weights, searchsorted(keys, arange(ids.context(), count + 1,
                                                        count < INT32_MAX ? DType::int32 : DType::int64)));
}

/// The bytes that a pass over a lazy array reads, at most.
std::int64_t stored_bytes(const Array& x) {
  std::int64_t bytes = 0;
  const Expression expression = expression_of(x);
  for (const Input& input : expression.inputs) {
    if (input.storage)
      bytes += std::min(input.storage->size(), x.size()) * item_bytes(input.storage->dtype());
  }
  return bytes;
}

/// The last window includes its last edge.
std::optional<Binning> binning_in(const Array& keys, std::span<const Edge> edges, Window window) {
  return binning_by_edges(keys.dtype(), edges.subspan(window.first, window.size + 1),
                          window.first + window.size + 1 == std::ssize(edges));
}

}  // namespace

Array counts_by_edges(const Array& keys, std::span<const Edge> edges) {
  const std::int64_t count = std::ssize(edges) - 1;
  return inferred(engine_of(keys), {count}, DType::int64, [&] {
    return by_windows(keys, windows_of_bins(keys, count, DType::int64), DType::int64, [&](Window window) {
      return counted(keys, binning_in(keys, edges, window), window.size);
    });
  });
}

Array bins_by_edges(const Array& keys, std::span<const Edge> edges) {
  const std::shared_ptr<Engine>& engine = engine_of(keys);
  const Windows windows = windows_of_bins(keys, std::ssize(edges) - 1, DType::int64);
  return engine->locked([&] {
    Array numbers = full(keys.context(), keys.shape(), -1);
    for (std::int64_t number = 0; number < windows.count(); ++number) {
      const std::optional<Binning> bins = binning_in(keys, edges, windows[number]);
      if (!bins) continue;
      const BinningKernel kernel(keys, *bins);
      const Array found = uninitialised(engine, keys.shape(), DType::int32);
      const Array blank = zeros(keys.context(), {}, DType::int32);
      for_each_tile(
          *engine, in_c_order(keyed("a histogram", blank, keys), whole_storage(found)), [&](PackTile& tile) {
            tile.launch(kernel.recipe("group/bin_numbers"), tile.map_grid(), kernel.arguments(tile.device));
          });
      numbers = where(found < 0, numbers, cast(found, DType::int64) + windows[number].first);
    }
    return numbers;
  });
}

Array counts_by_id(const Array& ids, std::int64_t count) {
  const auto count_in = [](const Array& keys, Window window) {
    const bool has_bins = fits(window.first, keys.dtype());
    return counted(
        keys, has_bins ? std::optional(binning_by_id(keys.dtype(), window.first, window.size)) : std::nullopt,
        window.size);
  };
  return inferred(engine_of(ids), {count}, DType::int64, [&] {
    const Windows windows = windows_of_bins(ids, count, DType::int64);
    if (!could_gain_by_routing(ids, windows, std::max(count * item_bytes(DType::int64), stored_bytes(ids))))
      return by_windows(ids, windows, DType::int64, [&](Window window) { return count_in(ids, window); });
    // As unsigned, every id without a bin is at least `count`.
    const Array keys = as_address_keys(minimum(cast(ids, DType::uint64), count), count);
    return routed_table(router_by_address(), keys, windows, DType::int64, count_in);
  });
}

Array sums_by_id(const Array& ids, const Array& values, std::int64_t count) {
  const DType dtype = values.dtype();
  const auto sum_in = [&](Window window) {
    return totals_of(ids, keyed("the weights", values, ids), window.size, dtype,
                     [&](PackTile& tile, std::optional<Array>& total) {
                       const Array sums = sum(partial_sums(tile, values, window.first, window.size), {0});
                       total = total ? (*total + sums).eval() : sums;
                     });
  };
  const auto most_bins = [&](const runtime::Device& device) { return most_unsorted_bins(device, dtype); };
  return inferred(engine_of(ids), {count}, dtype, [&] {
    if (count <= on_strongest_device(*engine_of(ids), most_bins))
      return by_windows(ids, windows_of_bins(ids, count, dtype), dtype, sum_in);
    const std::optional<Array> exact = exact_sums_by_id(ids, values, count);
    return exact ? *exact : sums_by_sorting(ids, values, count);
  });
}

}  // namespace tilecl::detail
