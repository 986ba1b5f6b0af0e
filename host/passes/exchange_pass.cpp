#include "host/passes/exchange_pass.hpp"

#include <algorithm>

#include "host/driver/communicator.hpp"
#include "host/driver/map_pass.hpp"
#include "host/graph/evaluate.hpp"

namespace tilecl::detail {
namespace {

/// A key and its position, which breaks ties.
struct Sample {
  std::uint64_t key;
  std::int64_t item;

  auto operator<=>(const Sample&) const = default;
};

/// Takes evenly spaced samples of the sorted tiles, so that no bucket can be larger than a tile.
std::vector<Sample> choose_splitters(Engine& engine, const SortedTiles& tiles,
                                     const std::function<Sample(std::int64_t)>& sample_at) {
  const std::int64_t spacing = std::max<std::int64_t>(tiles.tile_items() / (8 * tiles.count()), 1);
  std::vector<Sample> samples;
  tiles.for_each_own([&](std::int64_t number) {
    const Interval tile = tiles.tile(number);
    for (std::int64_t item = tile.begin; item < tile.end; item += spacing) samples.push_back(sample_at(item));
  });
  for (const Message& message : from_all_ranks(engine, message_of(std::exchange(samples, {}))))
    std::ranges::copy(items_in<Sample>(message), std::back_inserter(samples));
  std::ranges::sort(samples);
  // Each tile may add to a bucket the items that follow an earlier sample.
  const std::int64_t step = spacing == 1 ? tiles.tile_items() : tiles.tile_items() / spacing - tiles.count();
  std::vector<Sample> splitters;
  for (std::int64_t at = step; at < std::ssize(samples); at += step) splitters.push_back(samples[at]);
  return splitters;
}

}  // namespace

std::vector<Array> exchange(const std::vector<Array>& lines, const OrderedBits& order, const TileSort& sort) {
  const std::shared_ptr<Engine> engine = engine_of(lines[0]);
  const SortedTiles tiles(lines, sort);
  const auto sample_at = [&](std::int64_t item) {
    return Sample{order(tiles.lines()[0].on_host->raw(item)), item};
  };
  const std::vector<Sample> splitters = choose_splitters(*engine, tiles, sample_at);
  const std::int64_t buckets = std::ssize(splitters) + 1;
  const std::vector<Cuts> cuts = tiles.cuts(buckets, [&](std::int64_t item, std::int64_t bucket) {
    return sample_at(item) < splitters[bucket - 1];
  });
  const std::vector<std::int64_t> starts = bucket_starts(cuts);

  std::vector<std::shared_ptr<Storage>> results;
  std::vector<Array> sorted;
  for (const Array& line : lines) {
    results.push_back(std::make_shared<Storage>(engine, line.dtype(), line.size()));
    sorted.push_back(make_array(engine, stored(line.shape(), results.back())));
  }
  for_each_bucket(
      engine, tiles.lines(), buckets,
      [&](std::int64_t bucket) { return pieces_between(cuts[bucket], cuts[bucket + 1]); },
      [&](std::int64_t bucket, std::vector<Array>& parts) {
        sort(parts);
        for (std::size_t line = 0; line < parts.size(); ++line)
          map_into(*engine, expression_of(parts[line]), results[line], {starts[bucket], {1}});
      });
  return sorted;
}

}  // namespace tilecl::detail
