#include "host/ops/index/gather.hpp"

#include <tilecl/create.hpp>
#include <tilecl/reshape.hpp>

#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/ops/index/routers.hpp"
#include "host/passes/uncut_pass.hpp"

namespace tilecl::detail {
namespace {

Array gather_from(const Storage& table, const Array& addresses, const Windows& windows) {
  const std::shared_ptr<Engine>& engine = engine_of(addresses);
  const auto result = std::make_shared<Storage>(engine, table.dtype(), addresses.size());
  const Array blank = zeros(addresses.context(), {}, table.dtype());
  for_each_tile_and_window(
      *engine, in_c_order(keyed("an index", blank, addresses), result), windows,
      [&](PackTile& tile, Window window) {
        tile.launch({"index/gather"}, tile.map_grid(),
                    {read_window(table, window, tile.device).buffer, Long(window.first), Uint(window.size)});
      });
  return make_array(engine, stored(addresses.shape(), result));
}

void scatter_into(Storage& target, const Array& addresses, const Array& values, const Windows& windows) {
  enum Phase { clear_phase, find_last_phase, store_phase };
  const auto scatter_tile = [&](PackTile& tile, Window window) {
    const runtime::Buffer winners =
        values.size() > 1 ? tile.device.allocate(window.size * sizeof(std::uint32_t)) : nullptr;
    for (int phase = winners ? clear_phase : store_phase; phase <= store_phase; ++phase) {
      const Binding items = write_window(target, window, tile.device);
      tile.launch({"index/scatter"}, tile.map_grid(),
                  {Uint(phase), items.buffer, Uint(items.layout.offset), winners, Long(window.first),
                   Uint(window.size)});
    }
  };
  for_each_tile_and_window(*engine_of(addresses), in_c_order(keyed("an assignment", values, addresses)),
                           windows, scatter_tile);
}

std::int64_t bytes_of(const Storage& table) { return table.size() * item_bytes(table.dtype()); }

/// The addresses as a line of the narrowest type, since routing moves them several times.
Array as_keys(const Array& addresses, const Storage& table) {
  return reshape(cast(addresses, table.size() <= UINT32_MAX ? DType::uint32 : DType::int64), {-1});
}

}  // namespace

Array gathered(const std::shared_ptr<Storage>& table, const Array& addresses) {
  const Windows windows = Windows::of(*table);
  if (!gains_by_routing(addresses, windows, bytes_of(*table))) return gather_from(*table, addresses, windows);
  const auto gather = [&](const Array& keys, Window window) {
    return gather_from(*table, cast(keys, DType::int64), windows.within(window));
  };
  return reshape(
      routed_answers(router_by_address(), as_keys(addresses, *table), windows, table->dtype(), gather),
      addresses.shape());
}

void scatter(Storage& target, const Array& addresses, const Array& values) {
  Engine& engine = *engine_of(addresses);
  // A window has a 32-bit winner for each item.
  const Windows windows = Windows::of(target, engine.plan().chunk_items(DType::uint32));
  // A tile may write any window, and on several devices the windows would travel for every tile.
  UncutPass(engine).run([&](runtime::Device& /*device*/) {
    if (!gains_by_routing(addresses, windows, bytes_of(target)))
      return scatter_into(target, addresses, values, windows);
    const bool is_one_value = values.size() == 1;
    std::vector<Array> lines{as_keys(addresses, target)};
    if (!is_one_value) lines.push_back(reshape(broadcast_to("assignment", values, addresses.shape()), {-1}));
    for_each_routed(router_by_address(), lines, windows,
                    [&](const std::vector<Array>& routed, Window window) {
                      scatter_into(target, cast(routed[0], DType::int64),
                                   is_one_value ? reshape(values, {}) : routed[1], windows.within(window));
                    });
  });
}

}  // namespace tilecl::detail
