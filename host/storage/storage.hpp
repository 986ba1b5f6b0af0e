#pragma once

#include <memory>
#include <tilecl/dtype.hpp>

#include "host/storage/chunk_table.hpp"
#include "host/storage/distribution.hpp"

namespace tilecl::detail {

/// A flat run of items, held in chunks of equal size. A copy shares them until one side writes.
/// Use it under the engine's lock; it may be destroyed anywhere.
class Storage {
 public:
  /// Its items are those of `home`, or, without one, undefined until they are written. Then a size that the
  /// machine cannot hold is refused.
  Storage(std::shared_ptr<Engine> engine, DType dtype, std::int64_t size,
          const std::shared_ptr<const runtime::Store>& home = nullptr);
  /// Room of which little may be written, and which may therefore be larger than the machine.
  struct Reserved {};
  Storage(std::shared_ptr<Engine> engine, DType dtype, std::int64_t size, Reserved tag);
  /// It has no items, and only stands for others in a plan.
  struct Placeholder {};
  Storage(std::shared_ptr<Engine> engine, DType dtype, std::int64_t size, Placeholder tag);
  /// Its items lie in a foreign buffer, which is never evicted. If that is to be read, a write makes a copy.
  Storage(std::shared_ptr<Engine> engine, DType dtype, std::int64_t size, const runtime::Buffer& foreign,
          runtime::ForeignUse use);
  Storage(const Storage& other);
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  DType dtype() const { return chunks_.dtype(); }
  std::int64_t size() const { return chunks_.size(); }
  std::int64_t chunk_items() const { return chunks_.chunk_items(); }
  std::int64_t chunk_count() const { return chunks_.count(); }
  bool is_borrowed() const { return chunks_.is_borrowed(); }
  /// Whether kernels get its one item as an argument, for which the host has to wait.
  bool is_host_scalar() const { return size() == 1 && !stays_on_device_; }
  /// Lets kernels read its one item where an earlier kernel has left it.
  void keep_on_device() { stays_on_device_ = true; }
  /// Makes even its only owner write to a copy, since a cache may hand it out again.
  void freeze() { is_frozen_ = true; }
  bool is_frozen() const { return is_frozen_; }

  // These bring the items from wherever they lie. On a cluster, that works only during a pass.
  runtime::Chunk& chunk(std::int64_t index) const;
  runtime::Buffer write_on(std::int64_t index, runtime::Device& device);
  /// Leases all the items in one buffer.
  runtime::Buffer read_whole(runtime::Device& device);
  runtime::Buffer write_whole(runtime::Device& device);

  /// Makes every later read an error, after a write has failed halfway.
  void invalidate() { distribution_.invalidate(); }
  /// Invalidates the items if the work fails after it has begun to write them.
  template <class Work>
  void write_or_invalidate(Work work) {
    const std::int64_t writes = chunks_.writes();
    try {
      work();
    } catch (...) {
      if (chunks_.writes() != writes) invalidate();
      throw;
    }
  }

  // The two parts let a pass move less. The items of a const storage keep their values, but may move.
  /// Only the items that this rank does not lack are right in it.
  ChunkTable& chunks() const { return chunks_; }
  Distribution& distribution() const { return distribution_; }

 private:
  std::shared_ptr<Engine> engine_;
  mutable ChunkTable chunks_;
  mutable Distribution distribution_;
  bool stays_on_device_ = false;
  bool is_frozen_ = false;
};

/// How a tiler sees an operand that lies in this storage.
TileOperand tile_operand(const Storage& storage, const Layout& layout);

}  // namespace tilecl::detail
