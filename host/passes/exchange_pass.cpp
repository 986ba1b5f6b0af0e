#include "host/passes/exchange_pass.hpp"

#include "host/driver/map_pass.hpp"
#include "host/graph/evaluate.hpp"
#include "host/passes/splitters.hpp"

namespace tilecl::detail {

std::vector<Array> exchange(const std::vector<Array>& lines, const OrderedBits& order, const TileSort& sort) {
  const std::shared_ptr<Engine> engine = engine_of(lines[0]);
  const SortedTiles tiles(lines, sort);
  const HostLine& keys = *tiles.lines()[0].on_host;
  const BucketPlan plan = plan_buckets(*engine, {lines[0].size(), tiles.tile_items(), tiles.own(),
                                                 [&](std::int64_t item) { return order(keys.raw(item)); }});

  std::vector<std::shared_ptr<Storage>> results;
  std::vector<Array> sorted;
  for (const Array& line : lines) {
    results.push_back(std::make_shared<Storage>(engine, line.dtype(), line.size()));
    sorted.push_back(make_array(engine, stored(line.shape(), results.back())));
  }
  for_each_bucket(
      engine, tiles.lines(), plan.count(), [&](std::int64_t bucket) { return plan.pieces_of(bucket); },
      [&](std::int64_t bucket, std::vector<Array>& parts) {
        sort(parts);
        for (std::size_t line = 0; line < parts.size(); ++line)
          map_into(*engine, expression_of(parts[line]), results[line], {plan.starts[bucket], {1}});
      });
  return sorted;
}

}  // namespace tilecl::detail
