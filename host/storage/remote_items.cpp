#include <algorithm>

#include "host/cluster/ranks.hpp"
#include "host/storage/host_gather.hpp"
#include "host/storage/storage.hpp"
#include "runtime/base/bulk_copy.hpp"

// The side of a Storage that deals with other ranks.
namespace tilecl::detail {

void Storage::enrol() {
  if (!engine_->is_shared()) return;
  if (!holdings_) holdings_.emplace();
  holdings_->id = engine_->ranks()->enrol(*this);
}

Stretch Storage::stretch_of_chunk(std::int64_t index) const {
  return {index * chunk_items_, std::min((index + 1) * chunk_items_, size_)};
}

std::vector<Piece> Storage::split_at_holders(const Region& region) const {
  return split_at_chunks(region, chunk_items_,
                         [&](std::int64_t item) { return holdings_->missing.at(item).stretch.end; });
}

std::vector<Message> Storage::fetch(const std::vector<Region>& regions) const {
  std::vector<Ranks::Wish> wishes;
  for (const Region& region : regions) wishes.push_back({holdings_->missing.at(region.offset).rank, region});
  return engine_->ranks()->fetch(holdings_->id, wishes);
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

void Storage::read(std::int64_t first, std::int64_t count, const runtime::Drain& drain) const {
  if (!lacks({first, first + count})) return read_held(first, count, drain);
  for (const Piece& piece : split_at_holders({first, {{count, 1}}})) {
    const Region run = piece.in_storage(chunk_items_);
    const std::uint64_t start = piece.packed * size_of(dtype_);
    if (lacks({run.offset, run.offset + 1})) {
      drain(start, fetch({run})[0]);
    } else {
      read_held(run.offset, run.size(),
                [&](std::uint64_t at, std::span<const std::byte> part) { drain(start + at, part); });
    }
  }
}

// A new chunk takes the old one's place, which another storage may share.
void Storage::bring(Stretch stretch) const {
  if (!lacks(stretch)) return;
  const std::uint64_t bytes = size_of(dtype_);
  for (std::int64_t index = stretch.begin / chunk_items_; index * chunk_items_ < stretch.end; ++index) {
    const Stretch all = stretch_of_chunk(index);
    const Stretch wanted{std::max(stretch.begin, all.begin), std::min(stretch.end, all.end)};
    std::vector<Region> runs;
    for (const auto& [run, rank] : holdings_->missing.within(wanted))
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
    holdings_->missing.set(wanted, no_rank);
  }
}

void Storage::claim(Stretch stretch) {
  if (!holdings_) return;
  holdings_->missing.set(stretch, no_rank);
  engine_->ranks()->record_write(holdings_->id, *this, stretch);
}

// The gaps are claimed too, which keeps the claims few.
void Storage::claim(const Region& region) {
  const Stretch hull{region.offset, region.address(region.size() - 1) + 1};
  if (hull.end - hull.begin > region.size()) bring(hull);
  claim(hull);
}

void Storage::pass_to(int rank, Stretch stretch) {
  holdings_->holders.set(stretch, rank);
  if (rank == engine_->ranks()->messenger().place().rank) return;
  holdings_->missing.set(stretch, rank);
  restore_chunks();
  whole_.reset();
  for (std::int64_t index = stretch.begin / chunk_items_; index * chunk_items_ < stretch.end; ++index) {
    if (!chunks_[index]->is_unwritten() && !holdings_->missing.has_gap(stretch_of_chunk(index)))
      chunks_[index] = new_chunk(index, {});
  }
}

}  // namespace tilecl::detail
