#include "host/array/exchange_pass.hpp"

#include <algorithm>
#include <boost/range/irange.hpp>
#include <deque>

#include "host/array/block_pass.hpp"
#include "host/array/map_pass.hpp"
#include "host/array/shares.hpp"
#include "runtime/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// A stored line, from its copies off the devices. Any thread may read it.
class HostLine {
 public:
  explicit HostLine(const Array& line) : item_bytes_(size_of(line.dtype())) {
    const Storage& storage = *Handles::node(line)->expression.inputs[0].storage;
    chunk_bytes_ = storage.chunk_items() * item_bytes_;
    for (std::int64_t chunk = 0; chunk < storage.chunk_count(); ++chunk) storage.chunk(chunk).save_ahead();
    for (std::int64_t chunk = 0; chunk < storage.chunk_count(); ++chunk)
      homes_.push_back(storage.chunk(chunk).home());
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
  std::uint64_t chunk_bytes_ = 0;
  std::vector<runtime::Chunk::Home> homes_;
};

/// For each sorted tile, a position in the line.
using Cuts = std::vector<std::int64_t>;

/// What lies between two cuts of every tile, one tile after the other.
class Bucket : public runtime::Store {
 public:
  Bucket(std::shared_ptr<const HostLine> line, Cuts from, const Cuts& to)
      : line_(std::move(line)), from_(std::move(from)) {
    for (std::size_t tile = 0; tile < to.size(); ++tile)
      starts_.push_back(starts_.back() + (to[tile] - from_[tile]) * line_->item_bytes());
  }

  std::int64_t size() const { return static_cast<std::int64_t>(starts_.back() / line_->item_bytes()); }

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    for (std::size_t tile = std::ranges::upper_bound(starts_, at) - starts_.begin() - 1; !bytes.empty();
         ++tile) {
      const std::size_t count = std::min(bytes.size(), starts_[tile + 1] - at);
      line_->read(from_[tile] * line_->item_bytes() + at - starts_[tile], bytes.first(count));
      bytes = bytes.subspan(count);
      at += count;
    }
  }

 private:
  std::shared_ptr<const HostLine> line_;
  Cuts from_;
  std::vector<std::uint64_t> starts_{0};
};

/// Takes evenly spaced samples of the sorted tiles, so that no bucket can be larger than a tile.
class Splitters {
 public:
  Splitters(const HostLine& keys, const Rank& rank, std::int64_t size, std::int64_t tile_items,
            const runtime::Monitor& monitor)
      : keys_(keys), rank_(rank), size_(size), tile_items_(tile_items) {
    const std::int64_t tiles = divide_up(size, tile_items);
    const std::int64_t spacing = std::max<std::int64_t>(tile_items / (8 * tiles), 1);
    for (std::int64_t first = 0; first < size; first += tile_items) {
      monitor.check();
      first_.push_back(first);
      for (std::int64_t item = first; item < end_of(first); item += spacing)
        samples_.push_back(place_of(item));
    }
    std::ranges::sort(samples_);
    // Each tile may add to a bucket the items that follow an earlier sample.
    step_ = spacing == 1 ? tile_items : tile_items / spacing - tiles;
  }

  std::int64_t buckets() const { return divide_up(std::ssize(samples_), step_); }
  const Cuts& first_cuts() const { return first_; }

  Cuts end_of_bucket(std::int64_t bucket) const {
    Cuts cuts = first_;
    for (std::int64_t& cut : cuts) {
      const auto items = boost::irange(cut, end_of(cut));
      const auto precedes = [&](std::int64_t item) {
        return bucket + 1 == buckets() || place_of(item) < samples_[(bucket + 1) * step_];
      };
      cut += std::partition_point(items.begin(), items.end(), precedes) - items.begin();
    }
    return cuts;
  }

 private:
  using Place = std::pair<std::uint64_t, std::int64_t>;

  Place place_of(std::int64_t item) const { return {rank_(keys_.raw(item)), item}; }
  std::int64_t end_of(std::int64_t first) const { return std::min(first + tile_items_, size_); }

  const HostLine& keys_;
  const Rank& rank_;
  std::int64_t size_;
  std::int64_t tile_items_;
  std::int64_t step_ = 1;
  Cuts first_;
  std::vector<Place> samples_;
};

}  // namespace

std::vector<Array> exchange(const std::vector<Array>& lines, const Rank& rank, const TileSort& sort) {
  const std::shared_ptr<Engine> engine = engine_of(lines[0]);
  const std::int64_t size = lines[0].size();
  const BlockCut cut = plan_blocks(lines, 0, 0);
  const auto sort_tile = [&](std::vector<Array>& parts, std::int64_t /*start*/) {
    sort(parts);
    return BlockEffect{std::vector(parts.size(), true)};
  };
  std::vector<std::shared_ptr<const HostLine>> tiles;
  std::vector<std::shared_ptr<Storage>> results;
  for (const Array& line : map_blocks(lines, cut, sort_tile)) {
    tiles.push_back(std::make_shared<HostLine>(line));
    results.push_back(std::make_shared<Storage>(engine, line.dtype(), size));
  }

  const Splitters splitters(*tiles[0], rank, size, cut.rows, engine->monitor());
  ProgressReporter::Pass progress(engine->progress(), splitters.buckets());
  Shares shares(rates_of(engine->devices(), true));
  std::deque<std::vector<Array>> arriving;
  Cuts from = splitters.first_cuts();
  std::int64_t fetched = 0;
  std::int64_t done = 0;
  for (std::int64_t bucket = 0; bucket < splitters.buckets(); ++bucket, arriving.pop_front()) {
    progress.start_tile(1);
    for (; fetched < std::min(bucket + 2 + std::ssize(engine->devices()), splitters.buckets()); ++fetched) {
      const Cuts to = splitters.end_of_bucket(fetched);
      std::vector<Array>& parts = arriving.emplace_back();
      for (std::size_t line = 0; line < lines.size(); ++line) {
        const auto items = std::make_shared<Bucket>(tiles[line], from, to);
        const auto storage = std::make_shared<Storage>(engine, lines[line].dtype(), items->size(), items);
        storage->chunk(0).load_ahead(*engine->devices()[shares.owner(fetched)]);
        parts.push_back(make_array(engine, stored({items->size()}, storage)));
      }
      from = to;
    }
    const Engine::Pin pin(*engine, shares.owner(bucket));
    sort(arriving.front());
    for (std::size_t line = 0; line < lines.size(); ++line)
      map_into(*engine, expression_of(arriving.front()[line]), results[line], {done, {1}});
    done += arriving.front()[0].size();
  }

  std::vector<Array> sorted;
  sorted.reserve(results.size());
  for (const auto& result : results) sorted.push_back(make_array(engine, stored({size}, result)));
  return sorted;
}

}  // namespace tilecl::detail
