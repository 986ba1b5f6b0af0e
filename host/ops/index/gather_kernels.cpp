#include "host/ops/index/gather_kernels.hpp"

#include <tilecl/create.hpp>

#include "host/graph/fuse.hpp"

namespace tilecl::detail {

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

}  // namespace tilecl::detail
