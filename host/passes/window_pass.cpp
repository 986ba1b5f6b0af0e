#include "host/passes/window_pass.hpp"

#include <bit>
#include <cstring>

#include "host/driver/agreement.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/views.hpp"
#include "host/passes/box_pass.hpp"
#include "host/passes/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// The numbers of the windows in which some key of the tile may lie.
std::vector<std::int64_t> windows_reached(PackTile& tile, const Windows& windows) {
  const std::int64_t count = windows.count();
  if (count == 1) return {0};
  constexpr std::int64_t words = 128;
  std::array<std::uint32_t, words> marks{};
  const std::int64_t windows_per_mark = power_above(divide_up(count, 32 * words));
  const runtime::Buffer buffer = tile.device.allocate(sizeof marks);
  tile.device.clear(buffer, sizeof marks);
  const runtime::Tuning& tuning = tile.device.tuning();
  tile.launch({"index/mark_windows", {{"WORDS", words}}},
              tile.fold_grid(group_size(tile.device, tuning[tunables::fold_group]),
                             tuning[tunables::fold_groups_per_unit], INT32_MAX),
              {buffer, Uint(std::countr_zero<std::uint64_t>(windows.items * windows_per_mark))});
  std::memcpy(marks.data(), tile.device.read_later(buffer, sizeof marks)->bytes().data(), sizeof marks);
  std::vector<std::int64_t> reached;
  for (std::int64_t window = 0; window < count; ++window) {
    const std::int64_t mark = window / windows_per_mark;
    if ((marks.at(mark / 32) >> mark % 32 & 1) != 0) reached.push_back(window);
  }
  return reached;
}

/// Routing moves the keys, and the table once, about as far as this many meetings of a tile and a window do.
std::int64_t cost_of_routing(std::int64_t tiles, const Windows& windows) {
  return 4 * (tiles + windows.count());
}

/// The routed keys and values are stored, whereas tiles that meet every window need no room.
bool has_room_for_routes(Engine& engine, std::int64_t keys) {
  constexpr std::int64_t words_per_key = 4;
  bool has_room = true;
  try {
    engine.check_capacity(std::min(keys, INT64_MAX / 64) * words_per_key, DType::int64);
  } catch (const Error&) {
    has_room = false;
  }
  return least_found(engine, has_room ? 1 : 0) == 1;
}

}  // namespace

Windows Windows::of(const Storage& table, std::int64_t most_items) {
  table.chunks().restore();
  return {{0, table.size()}, std::min(table.chunk_items(), most_items)};
}

Binding read_window(const Storage& table, Window window, runtime::Device& device) {
  return {table.chunk(window.first / table.chunk_items()).read_on(device),
          {window.first % table.chunk_items(), {1}}};
}

Binding write_window(Storage& table, Window window, runtime::Device& device) {
  return {table.write_on(window.first / table.chunk_items(), device),
          {window.first % table.chunk_items(), {1}}};
}

void for_each_tile_and_window(Engine& engine, const PackWork& work, const Windows& windows,
                              const std::function<void(PackTile&, Window)>& visit) {
  for_each_tile(engine, work, [&](PackTile& tile) {
    for (const std::int64_t number : windows_reached(tile, windows)) visit(tile, windows[number]);
  });
}

void for_each_window_of_rows(const Array& table, std::int64_t height, Interval wanted,
                             runtime::Device& device,
                             const std::function<void(Window, const Binding&)>& visit) {
  for (std::int64_t first = wanted.begin / height * height; first < wanted.end; first += height) {
    const Window rows{first, std::min(height, table.shape()[0] - first)};
    visit(rows, fetch_view(part_of(table, {{first, 0}, {rows.size, table.shape()[1]}}), device));
  }
}

bool could_gain_by_routing(const Array& keys, const Windows& windows, std::int64_t reread_bytes) {
  Engine& engine = *engine_of(keys);
  const std::int64_t tiles = divide_up(keys.size(), engine.plan().chunk_items(DType::int64));
  if (tiles * windows.count() <= cost_of_routing(tiles, windows)) return false;
  // Routes lead through the host, which is slow beside data that stays on a device.
  const auto most_windows = [](const runtime::Device& device) {
    return device.tuning()[tunables::resident_windows];
  };
  const bool streams = reread_bytes > engine.plan().memory_bytes / 4 * 3;
  return (streams || windows.count() > on_strongest_device(engine, most_windows)) &&
         has_room_for_routes(engine, keys.size());
}

bool gains_by_routing(const Array& addresses, const Windows& windows, std::int64_t table_bytes) {
  if (!could_gain_by_routing(addresses, windows, table_bytes)) return false;
  Engine& engine = *engine_of(addresses);
  PackWork work = in_c_order(keyed("an index", addresses, addresses));
  work.scratch_bytes = sizeof(std::int64_t);
  std::int64_t meetings = 0;
  for_each_tile(engine, work,
                [&](PackTile& tile) { meetings += std::ssize(windows_reached(tile, windows)); });
  return summed_over_ranks(engine, {meetings})[0] >
         cost_of_routing(divide_up(addresses.size(), engine.plan().chunk_items(DType::int64)), windows);
}

}  // namespace tilecl::detail
