#pragma once

#include <memory>
#include <tilecl/dtype.hpp>
#include <vector>

#include "host/cluster/ranks.hpp"
#include "host/core/rank_map.hpp"
#include "host/core/region.hpp"
#include "host/engine/engine.hpp"
#include "runtime/chunk.hpp"
#include "runtime/foreign.hpp"

namespace tilecl::detail {

/// A flat run of items, held in chunks of equal size. A copy shares them until one side writes.
/// Use it under the engine's lock; it may be destroyed anywhere.
class Storage final : public SharedItems {
 public:
  /// Its items are those of `home`, or, without one, undefined until they are written. Then a size that the
  /// machine cannot hold is refused.
  Storage(std::shared_ptr<Engine> engine, DType dtype, std::int64_t size,
          const std::shared_ptr<const runtime::Store>& home = nullptr);
  /// Room of which little may be written, and which may therefore be larger than the machine.
  struct Reserved {};
  Storage(std::shared_ptr<Engine> engine, DType dtype, std::int64_t size, Reserved tag);
  /// Its items lie in a foreign buffer, which is never evicted. If that is to be read, a write makes a copy.
  Storage(std::shared_ptr<Engine> engine, DType dtype, std::int64_t size, const runtime::Buffer& foreign,
          runtime::ForeignUse use);
  Storage(const Storage& other);
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  DType dtype() const { return dtype_; }
  std::int64_t size() const override { return size_; }
  std::int64_t chunk_items() const { return chunk_items_; }
  std::int64_t chunk_count() const { return (size_ + chunk_items_ - 1) / chunk_items_; }

  runtime::Chunk& chunk(std::int64_t index) const;
  /// Its owner may change the items.
  bool is_borrowed() const { return !read_only_.empty(); }
  /// Whether the two share memory, which only storages in foreign buffers can.
  bool may_overlap(const Storage& other) const;
  /// Leases a chunk for writing, after copying it if another storage shares it.
  runtime::Buffer write_on(std::int64_t index, runtime::Device& device);

  // For a kernel that needs all the items in one buffer. If there are several chunks, they are
  // joined, and the items stay joined until something else needs the chunks.
  runtime::Buffer read_whole(runtime::Device& device);
  runtime::Buffer write_whole(runtime::Device& device);
  /// Brings the chunks up to date. That takes room, so a pass calls it before it leases anything.
  void restore_chunks() const;

  /// Keeps only the copies off the devices.
  void leave_devices();

  /// Copies all the items from the host.
  void fill(const runtime::Fill& source);
  /// Gives a new storage its items: the caller hands them all to the result, in any order, before any use.
  runtime::Sink receiver();
  /// Hands items to the host.
  void read(std::int64_t first, std::int64_t count, const runtime::Sink& sink) const;

  /// Invalidates the items if the work fails after it has begun to write them.
  template <class Work>
  void write_or_invalidate(Work work) {
    const std::int64_t writes = writes_;
    try {
      work();
    } catch (...) {
      if (writes_ != writes) invalidate();
      throw;
    }
  }
  void invalidate() override;

  // On a cluster, the calls above ask other ranks for the items that this one lacks, which works only during
  // a pass. Those below let a pass move less.

  /// Null unless all ranks know the storage.
  const RankMap* holders() const { return distribution_ ? &distribution_->holders : nullptr; }
  bool lacks(Interval interval) const { return distribution_ && distribution_->missing.has_any(interval); }
  /// Keeps a copy of those items.
  void bring(Interval interval) const;
  /// Only the items that this rank does not lack are right in it.
  runtime::Chunk& held_chunk(std::int64_t index) const;
  /// This rank has each of the pieces whole, or one other rank has.
  std::vector<Piece> split_at_holders(const Region& region) const;
  /// The packed items of such pieces of other ranks.
  std::vector<Message> fetch(const std::vector<Region>& regions) const;
  Message packed(const Region& region) const override;

  /// Makes this rank the holder of items that it is going to write through write_claimed_on(). No other may
  /// write between them.
  void claim(const Region& region);
  runtime::Buffer write_claimed_on(std::int64_t index, runtime::Device& device);
  void pass_to(int rank, Interval interval) override;

 private:
  void register_shared();
  void claim(Interval interval);
  Interval interval_of_chunk(std::int64_t index) const;
  void read_held(std::int64_t first, std::int64_t count, const runtime::Sink& sink) const;
  std::shared_ptr<runtime::Chunk> new_chunk(std::int64_t index, runtime::Chunk::Home home) const;
  void make_chunks(const std::shared_ptr<const runtime::Store>& home) const;
  void join_chunks(runtime::Device& device);

  std::shared_ptr<Engine> engine_;
  DType dtype_;
  std::int64_t size_;
  std::int64_t chunk_items_;
  std::int64_t writes_ = 0;  ///< How often a chunk has been leased for writing.
  mutable std::vector<std::shared_ptr<runtime::Chunk>> chunks_;  ///< Empty while only `whole_` is up to date.
  mutable std::shared_ptr<runtime::Chunk> whole_;
  mutable std::optional<Distribution> distribution_;
  std::vector<runtime::Buffer> foreign_;                    ///< Leases on the whole and on its parts.
  std::vector<std::shared_ptr<runtime::Chunk>> read_only_;  ///< A second owner makes a write copy them.
};

/// How a tiler sees an operand that lies in this storage.
TileOperand tile_operand(const Storage& storage, const Layout& layout);

}  // namespace tilecl::detail
