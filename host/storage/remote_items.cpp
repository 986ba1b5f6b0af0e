#include <algorithm>

#include "host/cluster/ranks.hpp"
#include "host/storage/host_gather.hpp"
#include "host/storage/storage.hpp"
#include "runtime/base/bulk_copy.hpp"

// The side of a Storage that deals with other ranks.
namespace tilecl::detail {

void Storage::register_shared() {
  if (!engine_->is_shared()) return;
  if (!distribution_) distribution_.emplace();
  distribution_->id = engine_->ranks()->register_shared(*this);
}

Interval Storage::interval_of_chunk(std::int64_t index) const {
  return {index * chunk_items_, std::min((index + 1) * chunk_items_, size_)};
}

std::vector<Piece> Storage::split_at_holders(const Region& region) const {
  return split_at_chunks(region, chunk_items_,
                         [&](std::int64_t item) { return distribution_->missing.at(item).interval.end; });
}

std::vector<Message> Storage::fetch(const std::vector<Region>& regions) const {
  std::vector<Ranks::Request> requests;
  for (const Region& region : regions)
    requests.push_back({distribution_->missing.at(region.offset).rank, region});
  return engine_->ranks()->fetch(distribution_->id, requests);
}

Message Storage::packed(const Region& region) const {
  Message items;
  // An answer gains one byte.
  items.reserve(region.size() * size_of(dtype_) + 1);
  items.resize(region.size() * size_of(dtype_));
  const bool is_run = region.address(region.size() - 1) - region.offset + 1 == region.size();
  if (is_run) {
    read_held(region.offset, region.size(), [&](std::uint64_t at, std::span<const std::byte> piece) {
      runtime::bulk_copy(piece, &items[at]);
    });
  } else {
    HostGather(*this, region, split_at_chunks(region, chunk_items_), engine_->monitor())(0, items);
  }
  return items;
}

void Storage::read(std::int64_t first, std::int64_t count, const runtime::Sink& sink) const {
  if (!lacks({first, first + count})) return read_held(first, count, sink);
  for (const Piece& piece : split_at_holders({first, {{count, 1}}})) {
    const Region run = piece.in_storage(chunk_items_);
    const std::uint64_t start = piece.packed * size_of(dtype_);
    if (lacks({run.offset, run.offset + 1})) {
      sink(start, fetch({run})[0]);
    } else {
      read_held(run.offset, run.size(),
                [&](std::uint64_t at, std::span<const std::byte> part) { sink(start + at, part); });
    }
  }
}

// A new chunk takes the old one's place, which another storage may share.
void Storage::bring(Interval interval) const {
  if (!lacks(interval)) return;
  const std::uint64_t bytes = size_of(dtype_);
  for (std::int64_t index = interval.begin / chunk_items_; index * chunk_items_ < interval.end; ++index) {
    const Interval all = interval_of_chunk(index);
    const Interval wanted{std::max(interval.begin, all.begin), std::min(interval.end, all.end)};
    std::vector<Region> runs;
    for (const auto& [run, rank] : distribution_->missing.within(wanted))
      runs.push_back({run.begin, {{run.end - run.begin, 1}}});
    if (runs.empty()) continue;
    const std::vector<Message> items = fetch(runs);

    runtime::Chunk& old = held_chunk(index);
    const auto store = engine_->host_memory().allocate(old.bytes());
    if (!old.is_unwritten())
      old.read(0, old.bytes(),
               [&](std::uint64_t at, std::span<const std::byte> piece) { store->write(at, piece); });
    for (std::size_t at = 0; at < runs.size(); ++at)
      store->write((runs[at].offset - all.begin) * bytes, items[at]);
    chunks_[index] = new_chunk(index, {store, 0});
    whole_.reset();
    distribution_->missing.set(wanted, no_rank);
  }
}

void Storage::claim(Interval interval) {
  if (!distribution_) return;
  distribution_->missing.set(interval, no_rank);
  engine_->ranks()->record_write(distribution_->id, *this, interval);
}

// The gaps are claimed too, which keeps the claims few.
void Storage::claim(const Region& region) {
  const Interval hull{region.offset, region.address(region.size() - 1) + 1};
  if (hull.end - hull.begin > region.size()) bring(hull);
  claim(hull);
}

void Storage::pass_to(int rank, Interval interval) {
  distribution_->holders.set(interval, rank);
  if (rank == engine_->ranks()->messenger().place().rank) return;
  distribution_->missing.set(interval, rank);
  restore_chunks();
  whole_.reset();
  for (std::int64_t index = interval.begin / chunk_items_; index * chunk_items_ < interval.end; ++index) {
    if (!chunks_[index]->is_unwritten() && !distribution_->missing.has_gap(interval_of_chunk(index)))
      chunks_[index] = new_chunk(index, {});
  }
}

}  // namespace tilecl::detail
