#pragma once

#include <functional>
#include <map>

#include "host/graph/node.hpp"
#include "host/storage/storage.hpp"

// Regroups lines that may pass the devices. Each tile is sorted and moved off its device, and a bucket then
// takes one piece of every tile. Call it under the engine's lock.
namespace tilecl::detail {

/// This rank's part of a stored line, from its copies off the devices. Any thread may read it.
class HostLine {
 public:
  /// The storage leaves the devices.
  static std::shared_ptr<const HostLine> of(Storage& storage);

  std::uint64_t item_bytes() const { return item_bytes_; }
  void read(std::uint64_t at, std::span<std::byte> bytes) const;
  /// The bytes of an item of at most 8 of them.
  std::uint64_t raw(std::int64_t item) const;

 private:
  std::uint64_t item_bytes_ = 0;
  std::uint64_t chunk_bytes_ = 0;
  std::map<std::uint64_t, runtime::Chunk::Home> homes_;  ///< Of the chunks that this rank has.
};

/// A line of which buckets take pieces.
struct BucketSource {
  explicit BucketSource(std::shared_ptr<Storage> line)
      : storage(std::move(line)), on_host(HostLine::of(*storage)) {}

  std::shared_ptr<Storage> storage;
  std::shared_ptr<const HostLine> on_host;
};

/// Replaces each of a tile's lines, so that the first rises.
using TileSort = std::function<void(std::vector<Array>& lines)>;
/// For each tile, a position in the line.
using Cuts = std::vector<std::int64_t>;

class SortedTiles {
 public:
  SortedTiles(const std::vector<Array>& lines, const TileSort& sort);

  const std::vector<BucketSource>& lines() const { return lines_; }
  std::int64_t tile_items() const { return tile_items_; }
  std::int64_t count() const { return (size_ + tile_items_ - 1) / tile_items_; }
  Interval tile(std::int64_t number) const;
  /// The items of the tiles that this rank holds, in their order.
  std::vector<Interval> own() const;

  /// Tells whether an item of the first line, given by its position, goes before the bucket.
  using Precedes = std::function<bool(std::int64_t item, std::int64_t bucket)>;
  /// The start of each bucket, and last the end of them all.
  std::vector<Cuts> cuts(std::int64_t buckets, const Precedes& precedes) const;

 private:
  Engine& engine_;
  std::int64_t size_;
  std::int64_t tile_items_ = 0;
  std::vector<BucketSource> lines_;
};

/// The first of the items for which `precedes` is false, which it is for all after that too.
std::int64_t first_not_preceding(Interval items, const std::function<bool(std::int64_t item)>& precedes);
/// What lies between the two cuts of each tile.
std::vector<Interval> pieces_between(const Cuts& from, const Cuts& to);
/// Where each bucket starts if they all lie in one line, and last the end of them all.
std::vector<std::int64_t> bucket_starts(const std::vector<Cuts>& cuts);

/// Runs `work` as a turn for each of `count` buckets, on the bucket's pieces of each line, joined in order.
void for_each_bucket(const std::shared_ptr<Engine>& engine, const std::vector<BucketSource>& lines,
                     std::int64_t count, const std::function<std::vector<Interval>(std::int64_t)>& pieces_of,
                     const std::function<void(std::int64_t bucket, std::vector<Array>& parts)>& work);

}  // namespace tilecl::detail
