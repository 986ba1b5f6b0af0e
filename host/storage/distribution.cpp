#include "host/storage/distribution.hpp"

#include <algorithm>

#include "host/storage/host_gather.hpp"
#include "runtime/base/bulk_copy.hpp"

namespace tilecl::detail {

void Distribution::share() {
  if (!chunks_.engine().is_shared()) return;
  if (!maps_) maps_.emplace(Maps{});
  maps_->id = ranks().register_shared(*this);
}

void Distribution::withdraw() {
  if (maps_) ranks().unregister_shared(maps_->id, *this);
}

const Ownership* Distribution::owners() {
  if (!maps_) return nullptr;
  // Every rank has the items of a gap. A long one would give its neighbour more than its share of the work.
  if (std::exchange(maps_->are_owners_stale, false))
    maps_->owners = maps_->holders.without_gaps(size(), chunks_.chunk_items() / 2);
  return maps_->owners ? &*maps_->owners : nullptr;
}

std::vector<Piece> Distribution::split_at_holders(const Region& region) const {
  return split_at_chunks(region, chunks_.chunk_items(),
                         [&](std::int64_t item) { return maps_->missing.at(item).interval.end; });
}

std::vector<Message> Distribution::fetch(const std::vector<Region>& regions) const {
  std::vector<Ranks::Request> requests;
  for (const Region& region : regions) requests.push_back({maps_->missing.at(region.offset).rank, region});
  return ranks().fetch(maps_->id, requests);
}

Message Distribution::packed(const Region& region) const {
  Message items;
  // An answer gains one byte.
  items.reserve(region.size() * size_of(chunks_.dtype()) + 1);
  items.resize(region.size() * size_of(chunks_.dtype()));
  const bool is_run = region.address(region.size() - 1) - region.offset + 1 == region.size();
  if (is_run) {
    chunks_.read(region.offset, region.size(), [&](std::uint64_t at, std::span<const std::byte> piece) {
      runtime::bulk_copy(piece, &items[at]);
    });
  } else {
    HostGather(chunks_, region, split_at_chunks(region, chunks_.chunk_items()))(0, items);
  }
  return items;
}

void Distribution::read(std::int64_t first, std::int64_t count, const runtime::Sink& sink) const {
  if (!lacks({first, first + count})) return chunks_.read(first, count, sink);
  for (const Piece& piece : split_at_holders({first, {{count, 1}}})) {
    const Region run = piece.in_storage(chunks_.chunk_items());
    const std::uint64_t start = piece.packed * size_of(chunks_.dtype());
    if (lacks({run.offset, run.offset + 1})) {
      sink(start, fetch({run})[0]);
    } else {
      chunks_.read(run.offset, run.size(),
                   [&](std::uint64_t at, std::span<const std::byte> part) { sink(start + at, part); });
    }
  }
}

void Distribution::bring(Interval interval) {
  if (!lacks(interval)) return;
  const std::uint64_t bytes = size_of(chunks_.dtype());
  for (std::int64_t index = interval.begin / chunks_.chunk_items();
       index * chunks_.chunk_items() < interval.end; ++index) {
    const Interval all = chunks_.interval_of(index);
    const Interval wanted{std::max(interval.begin, all.begin), std::min(interval.end, all.end)};
    std::vector<Region> runs;
    for (const auto& [run, rank] : maps_->missing.within(wanted))
      runs.push_back({run.begin, {{run.end - run.begin, 1}}});
    if (runs.empty()) continue;
    const std::vector<Message> items = fetch(runs);

    runtime::Chunk& old = chunks_.at(index);
    const auto store = chunks_.engine().host_memory().allocate(old.bytes());
    if (!old.is_unwritten())
      old.read(0, old.bytes(),
               [&](std::uint64_t at, std::span<const std::byte> piece) { store->write(at, piece); });
    for (std::size_t at = 0; at < runs.size(); ++at)
      store->write((runs[at].offset - all.begin) * bytes, items[at]);
    chunks_.replace(index, {store, 0});
    maps_->missing.set(wanted, no_rank);
  }
}

void Distribution::claim(Interval interval) {
  if (!maps_) return;
  maps_->missing.set(interval, no_rank);
  ranks().record_write(maps_->id, *this, interval);
}

void Distribution::take(Interval interval) {
  bring(interval);
  claim(interval);
}

// The gaps are claimed too, which keeps the claims few.
void Distribution::claim(const Region& region) {
  const Interval hull{region.offset, region.address(region.size() - 1) + 1};
  if (hull.end - hull.begin > region.size()) bring(hull);
  claim(hull);
}

void Distribution::expect_writes(const Ownership& writers) {
  if (!maps_) return;
  if (writers.extent() == size()) return ranks().expect_writes(maps_->id, writers, Ranks::Writes::all);
  if (const Ownership* held = owners(); held != nullptr && held->extent() == size())
    ranks().expect_writes(maps_->id, *held, Ranks::Writes::some);
}

void Distribution::pass_to(int rank, Interval interval) {
  maps_->holders.set(interval, rank);
  maps_->owners.reset();
  maps_->are_owners_stale = true;
  if (rank == ranks().messenger().place().rank) return;
  maps_->missing.set(interval, rank);
  drop_missing_chunks(interval);
}

void Distribution::pass_to(const Ownership& owners) {
  const int rank = ranks().messenger().place().rank;
  *maps_ = {maps_->id, RankMap(owners), RankMap(owners, rank), owners};
  if (chunks_.has_unmade_chunks()) chunks_.make_only(owners.items_of(rank));
  drop_missing_chunks({0, size()});
}

void Distribution::drop_missing_chunks(Interval interval) {
  chunks_.split();
  for (const std::int64_t index : chunks_.written_within(interval)) {
    if (!maps_->missing.has_gap(chunks_.interval_of(index))) chunks_.replace(index, {});
  }
}

void Distribution::invalidate() {
  if (maps_) maps_->missing = {};
  chunks_.invalidate();
}

}  // namespace tilecl::detail
