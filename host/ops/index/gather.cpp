#include "host/ops/index/gather.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <tilecl/create.hpp>

#include "host/codegen/vendor_paths.hpp"
#include "host/graph/fuse.hpp"
#include "host/passes/tile_pass.hpp"
#include "host/passes/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// The windows of `items` addresses, a power of two, in which some key of the tile may lie.
std::vector<std::int64_t> windows_of(PackTile& tile, std::int64_t size, std::int64_t items) {
  const std::int64_t count = divide_up(size, items);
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
              [&](runtime::Arguments& arguments) {
                arguments.add(buffer);
                arguments.add<std::uint32_t>(std::countr_zero<std::uint64_t>(items * windows_per_mark));
              });
  std::memcpy(marks.data(), tile.device.read_later(buffer, sizeof marks)->bytes().data(), sizeof marks);
  std::vector<std::int64_t> windows;
  for (std::int64_t window = 0; window < count; ++window) {
    const std::int64_t mark = window / windows_per_mark;
    if ((marks.at(mark / 32) >> mark % 32 & 1) != 0) windows.push_back(window);
  }
  return windows;
}

}  // namespace

Array gathered(const std::shared_ptr<Storage>& table, const Array& addresses) {
  const std::shared_ptr<Engine>& engine = engine_of(addresses);
  const auto result = std::make_shared<Storage>(engine, table->dtype(), addresses.size());
  const Array blank = zeros(addresses.context(), {}, table->dtype());
  table->restore_chunks();
  const std::int64_t items = table->chunk_items();
  for_each_tile(*engine, in_c_order(keyed("an index", blank, addresses), result), [&](PackTile& tile) {
    for (const std::int64_t window : windows_of(tile, table->size(), items)) {
      tile.launch({"index/gather"}, tile.map_grid(), [&](runtime::Arguments& arguments) {
        arguments.add(table->chunk(window).read_on(tile.device));
        arguments.add<std::int64_t>(window * items);
        arguments.add<std::uint32_t>(std::min(items, table->size() - window * items));
      });
    }
  });
  return make_array(engine, stored(addresses.shape(), result));
}

void scatter(Storage& target, const Array& addresses, const Array& values) {
  enum Phase { clear_phase, contest_phase, store_phase };
  Engine& engine = *engine_of(addresses);
  target.restore_chunks();
  const std::int64_t items = std::min(target.chunk_items(), engine.chunk_items(DType::uint32));
  // A tile may write any chunk, and on several devices or ranks the chunks would travel for every tile.
  const Engine::Pin pin(engine, engine.single_device());
  const PackWork work = in_c_order(keyed("an assignment", values, addresses));
  const auto scatter_tile = [&](PackTile& tile) {
    const runtime::Buffer winners =
        values.size() > 1 ? tile.device.allocate(std::min(items, target.size()) * sizeof(std::uint32_t))
                          : nullptr;
    for (const std::int64_t window : windows_of(tile, target.size(), items)) {
      const std::int64_t first = window * items;
      for (int phase = winners ? clear_phase : store_phase; phase <= store_phase; ++phase) {
        tile.launch({"index/scatter"}, tile.map_grid(), [&](runtime::Arguments& arguments) {
          arguments.add<std::uint32_t>(phase);
          arguments.add(target.write_on(first / target.chunk_items(), tile.device));
          arguments.add<std::uint32_t>(first % target.chunk_items());
          arguments.add(winners);
          arguments.add<std::int64_t>(first);
          arguments.add<std::uint32_t>(std::min(items, target.size() - first));
        });
      }
    }
  };
  on_one_rank(engine, [&] { for_each_tile(engine, work, scatter_tile); });
}

}  // namespace tilecl::detail
