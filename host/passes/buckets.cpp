#include "host/passes/buckets.hpp"

#include <algorithm>
#include <boost/range/irange.hpp>
#include <numeric>

#include "host/core/deal.hpp"
#include "host/driver/scheduler.hpp"
#include "host/passes/block_pass.hpp"

namespace tilecl::detail {
namespace {

/// Pieces of a line, one after the other.
class Bucket : public runtime::Store {
 public:
  Bucket(const BucketSource& source, const std::vector<Interval>& pieces) : line_(source.on_host) {
    std::vector<Interval> lacking;
    std::uint64_t lacking_bytes = 0;
    for (const Interval& piece : pieces) {
      if (piece.begin == piece.end) continue;
      const std::uint64_t bytes = (piece.end - piece.begin) * line_->item_bytes();
      starts_.push_back(starts_.back() + bytes);
      if (source.storage->distribution().lacks(piece)) {
        lacking.push_back(piece);
        places_.push_back({std::exchange(lacking_bytes, lacking_bytes + bytes), true});
      } else {
        places_.push_back({piece.begin * line_->item_bytes(), false});
      }
    }
    if (lacking.empty()) return;
    fetched_ = source.storage->chunks().engine().host_memory().allocate(lacking_bytes);
    fetch(*source.storage, lacking);
  }

  std::int64_t size() const { return static_cast<std::int64_t>(starts_.back() / line_->item_bytes()); }

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    for (std::size_t piece = std::ranges::upper_bound(starts_, at) - starts_.begin() - 1; !bytes.empty();
         ++piece) {
      const std::span<std::byte> part = bytes.first(std::min(bytes.size(), starts_[piece + 1] - at));
      const std::uint64_t from = places_[piece].at + at - starts_[piece];
      places_[piece].is_fetched ? fetched_->read(from, part) : line_->read(from, part);
      bytes = bytes.subspan(part.size());
      at += part.size();
    }
  }

 private:
  /// A piece's first byte, in the line or among those that were fetched.
  struct Place {
    std::uint64_t at;
    bool is_fetched;
  };

  /// One bucket may hold all the items, so it asks for about a chunk at a time.
  void fetch(const Storage& storage, const std::vector<Interval>& pieces) {
    std::uint64_t done = 0;
    for (auto next = pieces.begin(); next != pieces.end();) {
      std::vector<Region> batch;
      for (std::int64_t items = 0; next != pieces.end() && items < storage.chunk_items(); ++next) {
        batch.push_back({next->begin, {{next->end - next->begin, 1}}});
        items += next->end - next->begin;
      }
      for (const Message& answer : storage.distribution().fetch(batch))
        fetched_->write(std::exchange(done, done + answer.size()), answer);
    }
  }

  std::shared_ptr<const HostLine> line_;
  std::vector<Place> places_;
  std::vector<std::uint64_t> starts_{0};             ///< Each piece's first byte in the bucket.
  std::shared_ptr<runtime::WritableStore> fetched_;  ///< The pieces that other ranks hold.
};

}  // namespace

std::shared_ptr<const HostLine> HostLine::of(Storage& storage) {
  const auto line = std::make_shared<HostLine>();
  line->item_bytes_ = size_of(storage.dtype());
  line->chunk_bytes_ = storage.chunk_items() * line->item_bytes_;
  ChunkTable& chunks = storage.chunks();
  // A failure to save has to reach all ranks, as within a pass.
  with_communicator(chunks.engine(), [&](const Communicator& /*communicator*/) {
    const std::vector<std::int64_t> written = chunks.written_within({0, chunks.size()});
    for (const std::int64_t index : written) chunks.at(index).save_ahead();
    for (const std::int64_t index : written) line->homes_[index] = chunks.at(index).home();
    chunks.leave_devices();
  });
  return line;
}

void HostLine::read(std::uint64_t at, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const runtime::Chunk::Home& home = homes_.at(at / chunk_bytes_);
    const std::size_t count = std::min(bytes.size(), chunk_bytes_ - at % chunk_bytes_);
    home.store->read(home.at + at % chunk_bytes_, bytes.first(count));
    bytes = bytes.subspan(count);
    at += count;
  }
}

std::uint64_t HostLine::raw(std::int64_t item) const {
  std::uint64_t bits = 0;
  read(item * item_bytes_, std::as_writable_bytes(std::span(&bits, 1)).first(item_bytes_));
  return bits;
}

SortedTiles::SortedTiles(const std::vector<Array>& lines, const TileSort& sort)
    : engine_(*engine_of(lines[0])), size_(lines[0].size()) {
  const BlockCut cut = plan_blocks(lines, 0, 0);
  tile_items_ = cut.first_rows();
  const auto sort_tile = [&](std::vector<Array>& parts, std::int64_t /*start*/) {
    sort(parts);
    return BlockEffect{std::vector(parts.size(), true)};
  };
  for (const Array& line : map_blocks(lines, cut, sort_tile))
    lines_.emplace_back(Handles::node(line)->as_view()->storage);
}

Interval SortedTiles::tile(std::int64_t number) const {
  return {number * tile_items_, std::min((number + 1) * tile_items_, size_)};
}

std::vector<Interval> SortedTiles::own() const {
  const Distribution& distribution = lines_[0].storage->distribution();
  const Deal* deal = engine_.is_shared() ? distribution.deal() : nullptr;
  std::vector<Interval> tiles;
  if (deal != nullptr && deal->parts == Partition::in_steps(size_, tile_items_)) {
    for (const std::int64_t number : deal->parts_of(Communicator(engine_.ranks()).rank()))
      tiles.push_back(tile(number));
    return tiles;
  }
  for (std::int64_t number = 0; number < count(); ++number) {
    if (const Interval all = tile(number); !distribution.lacks({all.begin, all.begin + 1}))
      tiles.push_back(all);
  }
  return tiles;
}

// Doubling the reach from the start on takes few reads where the pieces are short.
std::int64_t first_not_preceding(Interval items, const std::function<bool(std::int64_t)>& precedes) {
  std::int64_t reach = 1;
  while (items.begin + reach < items.end && precedes(items.begin + reach)) reach *= 2;
  const auto near = boost::irange(items.begin + reach / 2, std::min(items.begin + reach, items.end));
  return items.begin + reach / 2 +
         (std::partition_point(near.begin(), near.end(), std::cref(precedes)) - near.begin());
}

std::vector<Cuts> SortedTiles::cuts(std::int64_t buckets, const Precedes& precedes) const {
  const std::vector<Interval> tiles = own();
  std::vector<std::int64_t> found;
  with_communicator(engine_, [&](const Communicator& /*communicator*/) {
    for (const Interval& all : tiles) {
      engine_.monitor().check();
      found.push_back(all.begin);
      for (std::int64_t bucket = 1; bucket < buckets; ++bucket) {
        found.push_back(first_not_preceding({found.back(), all.end},
                                            [&](std::int64_t item) { return precedes(item, bucket); }));
      }
      found.push_back(all.end);
    }
  });
  std::vector<Cuts> all(buckets + 1, Cuts(count()));
  for (const Message& message : from_all_ranks(engine_, message_of(found))) {
    const auto cuts = items_in<std::int64_t>(message);
    for (std::size_t first = 0; first < cuts.size(); first += all.size()) {
      const std::int64_t number = cuts[first] / tile_items_;
      for (std::size_t bucket = 0; bucket < all.size(); ++bucket) all[bucket][number] = cuts[first + bucket];
    }
  }
  return all;
}

std::vector<Interval> pieces_between(const Cuts& from, const Cuts& to) {
  std::vector<Interval> pieces(from.size());
  for (std::size_t tile = 0; tile < from.size(); ++tile) pieces[tile] = {from[tile], to[tile]};
  return pieces;
}

std::vector<std::int64_t> bucket_starts(const std::vector<Cuts>& cuts) {
  std::vector<std::int64_t> starts;
  starts.reserve(cuts.size());
  for (const Cuts& cut : cuts)
    starts.push_back(std::transform_reduce(cut.begin(), cut.end(), cuts[0].begin(), std::int64_t{0},
                                           std::plus{}, std::minus{}));
  return starts;
}

void for_each_bucket(const std::shared_ptr<Engine>& engine, const std::vector<BucketSource>& lines,
                     std::int64_t count, const std::function<std::vector<Interval>(std::int64_t)>& pieces_of,
                     const std::function<void(std::int64_t, std::vector<Array>&)>& work) {
  const auto fetch = [&](std::int64_t bucket, std::vector<Array>& parts, runtime::Device& device) {
    const std::vector<Interval> pieces = pieces_of(bucket);
    for (const BucketSource& line : lines) {
      const auto items = std::make_shared<Bucket>(line, pieces);
      const auto storage = std::make_shared<Storage>(engine, line.storage->dtype(), items->size(), items);
      if (items->size() > 0) storage->chunk(0).load_ahead(device);
      parts.push_back(make_array(engine, stored({items->size()}, storage)));
    }
  };
  with_communicator(*engine, [&](const Communicator& communicator) {
    Scheduler scheduler(*engine, communicator, {.streams = true, .turns_ahead = 2});
    const Interval own = scheduler.own_run(count);
    scheduler.expect(own.end - own.begin);
    for (std::int64_t bucket = own.begin; bucket < own.end; ++bucket) {
      const Owner owner = scheduler.next_owner_on(communicator.rank());
      const auto parts = std::make_shared<std::vector<Array>>();
      scheduler.add({.owner = owner,
                     .fetch = [&, bucket, parts, owner] { fetch(bucket, *parts, scheduler.device(owner)); },
                     .work = [&, bucket, parts] { work(bucket, *parts); }});
    }
    scheduler.finish();
  });
}

}  // namespace tilecl::detail
