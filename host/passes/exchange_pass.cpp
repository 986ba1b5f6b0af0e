#include "host/passes/exchange_pass.hpp"

#include <algorithm>
#include <boost/range/irange.hpp>
#include <deque>
#include <map>
#include <numeric>

#include "host/core/round_robin.hpp"
#include "host/driver/communicator.hpp"
#include "host/driver/map_pass.hpp"
#include "host/engine/rates.hpp"
#include "host/passes/block_pass.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// This rank's part of a stored line, from its copies off the devices. Any thread may read it.
class HostLine {
 public:
  explicit HostLine(const Storage& storage)
      : item_bytes_(size_of(storage.dtype())), chunk_bytes_(storage.chunk_items() * item_bytes_) {
    for (std::int64_t index = 0; index < storage.chunk_count(); ++index) {
      if (runtime::Chunk& chunk = storage.held_chunk(index); !chunk.is_unwritten()) chunk.save_ahead();
    }
    for (std::int64_t index = 0; index < storage.chunk_count(); ++index) {
      runtime::Chunk& chunk = storage.held_chunk(index);
      homes_.push_back(chunk.is_unwritten() ? runtime::Chunk::Home{} : chunk.home());
    }
  }

  std::uint64_t item_bytes() const { return item_bytes_; }

  void read(std::uint64_t at, std::span<std::byte> bytes) const {
    while (!bytes.empty()) {
      const runtime::Chunk::Home& home = homes_[at / chunk_bytes_];
      const std::size_t count = std::min(bytes.size(), chunk_bytes_ - at % chunk_bytes_);
      home.store->read(home.at + at % chunk_bytes_, bytes.first(count));
      bytes = bytes.subspan(count);
      at += count;
    }
  }

  std::uint64_t raw(std::int64_t item) const {
    std::uint64_t bits = 0;
    read(item * item_bytes_, std::as_writable_bytes(std::span(&bits, 1)).first(item_bytes_));
    return bits;
  }

 private:
  std::uint64_t item_bytes_;
  std::uint64_t chunk_bytes_;
  std::vector<runtime::Chunk::Home> homes_;
};

/// For each sorted tile, a position in the line.
using Cuts = std::vector<std::int64_t>;

/// What lies between two cuts of every tile, one tile after the other.
class Bucket : public runtime::Store {
 public:
  Bucket(const Storage& storage, std::shared_ptr<const HostLine> line, Cuts from, const Cuts& to)
      : line_(std::move(line)), from_(std::move(from)) {
    std::vector<Region> lacking;
    for (std::size_t tile = 0; tile < to.size(); ++tile) {
      starts_.push_back(starts_.back() + (to[tile] - from_[tile]) * line_->item_bytes());
      if (!storage.lacks({from_[tile], to[tile]})) continue;
      answer_of_tile_[tile] = lacking.size();
      lacking.push_back({from_[tile], {{to[tile] - from_[tile], 1}}});
    }
    if (!lacking.empty()) answers_ = storage.fetch(lacking);
  }

  std::int64_t size() const { return static_cast<std::int64_t>(starts_.back() / line_->item_bytes()); }

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    for (std::size_t tile = std::ranges::upper_bound(starts_, at) - starts_.begin() - 1; !bytes.empty();
         ++tile) {
      const std::size_t count = std::min(bytes.size(), starts_[tile + 1] - at);
      if (const auto answer = answer_of_tile_.find(tile); answer != answer_of_tile_.end()) {
        std::copy_n(&answers_[answer->second][at - starts_[tile]], count, bytes.begin());
      } else {
        line_->read(from_[tile] * line_->item_bytes() + at - starts_[tile], bytes.first(count));
      }
      bytes = bytes.subspan(count);
      at += count;
    }
  }

 private:
  std::shared_ptr<const HostLine> line_;
  Cuts from_;
  std::vector<std::uint64_t> starts_{0};
  std::map<std::size_t, std::size_t> answer_of_tile_;
  std::vector<Message> answers_;  ///< The parts of other ranks' tiles.
};

/// Takes evenly spaced samples of the sorted tiles, so that no bucket can be larger than a tile. A rank looks
/// only at the tiles that it holds.
class Splitters {
 public:
  Splitters(Engine& engine, const Storage& storage, const HostLine& keys, const Rank& rank,
            std::int64_t tile_items)
      : engine_(engine),
        keys_(keys),
        rank_(rank),
        size_(storage.size()),
        tile_items_(tile_items),
        tiles_(divide_up(size_, tile_items)) {
    for (std::int64_t first = 0; first < size_; first += tile_items) {
      if (!storage.lacks({first, first + 1})) own_starts_.push_back(first);
    }
  }

  /// The start of each bucket, and last the end of them all.
  std::vector<Cuts> cuts() const {
    const std::vector<Place> splitters = choose();
    std::vector<std::int64_t> own;
    with_communicator(engine_, [&](const Communicator& /*communicator*/) {
      for (const std::int64_t first : own_starts_) {
        engine_.monitor().check();
        const auto items = boost::irange(first, end_of(first));
        own.push_back(first);
        for (const Place& splitter : splitters) {
          const auto precedes = [&](std::int64_t item) { return place_of(item) < splitter; };
          own.push_back(first + (std::partition_point(items.begin(), items.end(), precedes) - items.begin()));
        }
        own.push_back(end_of(first));
      }
    });
    std::vector<Cuts> all(splitters.size() + 2, Cuts(tiles_));
    for (const Message& message : from_all_ranks(engine_, message_of(own))) {
      const auto cuts = items_in<std::int64_t>(message);
      for (std::size_t at = 0; at < cuts.size(); ++at)
        all[at % all.size()][cuts[at - at % all.size()] / tile_items_] = cuts[at];
    }
    return all;
  }

 private:
  struct Place {
    std::uint64_t rank;
    std::int64_t item;

    auto operator<=>(const Place&) const = default;
  };

  std::vector<Place> choose() const {
    const std::int64_t spacing = std::max<std::int64_t>(tile_items_ / (8 * tiles_), 1);
    std::vector<Place> samples;
    with_communicator(engine_, [&](const Communicator& /*communicator*/) {
      for (const std::int64_t first : own_starts_) {
        engine_.monitor().check();
        for (std::int64_t item = first; item < end_of(first); item += spacing)
          samples.push_back(place_of(item));
      }
    });
    for (const Message& message : from_all_ranks(engine_, message_of(std::exchange(samples, {}))))
      std::ranges::copy(items_in<Place>(message), std::back_inserter(samples));
    std::ranges::sort(samples);
    // Each tile may add to a bucket the items that follow an earlier sample.
    const std::int64_t step = spacing == 1 ? tile_items_ : tile_items_ / spacing - tiles_;
    std::vector<Place> splitters;
    for (std::int64_t at = step; at < std::ssize(samples); at += step) splitters.push_back(samples[at]);
    return splitters;
  }

  Place place_of(std::int64_t item) const { return {rank_(keys_.raw(item)), item}; }
  std::int64_t end_of(std::int64_t first) const { return std::min(first + tile_items_, size_); }

  Engine& engine_;
  const HostLine& keys_;
  const Rank& rank_;
  std::int64_t size_;
  std::int64_t tile_items_;
  std::int64_t tiles_;
  std::vector<std::int64_t> own_starts_;
};

/// One line on its way from sorted tiles to sorted buckets.
struct Exchanged {
  std::shared_ptr<Storage> tiles;
  std::shared_ptr<Storage> result;
  std::shared_ptr<const HostLine> on_host{};
};

void sort_buckets(const std::shared_ptr<Engine>& engine, const Communicator& communicator,
                  const std::vector<Exchanged>& lines, const std::vector<Cuts>& cuts, const TileSort& sort) {
  const auto [first, end] = communicator.own_run(std::ssize(cuts) - 1);
  ProgressReporter::Pass progress(engine->progress(), end - first);
  WeightedRoundRobin round_robin(rates_of(engine->devices(), true));
  std::deque<std::vector<Array>> arriving;
  std::int64_t fetched = first;
  std::int64_t done = std::transform_reduce(cuts[first].begin(), cuts[first].end(), cuts[0].begin(),
                                            std::int64_t{0}, std::plus{}, std::minus{});
  for (std::int64_t bucket = first; bucket < end; ++bucket, arriving.pop_front()) {
    progress.start_tile(1);
    communicator.serve();
    for (; fetched < std::min(bucket + 2 + std::ssize(engine->devices()), end); ++fetched) {
      std::vector<Array>& parts = arriving.emplace_back();
      for (const Exchanged& line : lines) {
        const auto items =
            std::make_shared<Bucket>(*line.tiles, line.on_host, cuts[fetched], cuts[fetched + 1]);
        const auto storage = std::make_shared<Storage>(engine, line.tiles->dtype(), items->size(), items);
        storage->chunk(0).load_ahead(*engine->devices()[round_robin.owner(fetched)]);
        parts.push_back(make_array(engine, stored({items->size()}, storage)));
      }
    }
    const Engine::Pin pin(*engine, round_robin.owner(bucket));
    sort(arriving.front());
    for (std::size_t line = 0; line < lines.size(); ++line)
      map_into(*engine, expression_of(arriving.front()[line]), lines[line].result, {done, {1}});
    done += arriving.front()[0].size();
  }
}

}  // namespace

std::vector<Array> exchange(const std::vector<Array>& lines, const Rank& rank, const TileSort& sort) {
  const std::shared_ptr<Engine> engine = engine_of(lines[0]);
  const std::int64_t size = lines[0].size();
  const BlockCut cut = plan_blocks(lines, 0, 0);
  const auto sort_tile = [&](std::vector<Array>& parts, std::int64_t /*start*/) {
    sort(parts);
    return BlockEffect{std::vector(parts.size(), true)};
  };
  std::vector<Exchanged> exchanged;
  for (const Array& line : map_blocks(lines, cut, sort_tile))
    exchanged.push_back({Handles::node(line)->expression.inputs[0].storage,
                         std::make_shared<Storage>(engine, line.dtype(), size)});
  with_communicator(*engine, [&](const Communicator& /*communicator*/) {
    for (Exchanged& line : exchanged) {
      line.on_host = std::make_shared<HostLine>(*line.tiles);
      line.tiles->leave_devices();
    }
  });
  const std::vector<Cuts> cuts =
      Splitters(*engine, *exchanged[0].tiles, *exchanged[0].on_host, rank, cut.rows).cuts();
  with_communicator(*engine, [&](const Communicator& communicator) {
    sort_buckets(engine, communicator, exchanged, cuts, sort);
  });

  std::vector<Array> sorted;
  for (const Exchanged& line : exchanged) sorted.push_back(make_array(engine, stored({size}, line.result)));
  return sorted;
}

}  // namespace tilecl::detail
