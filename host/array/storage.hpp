#pragma once

#include <memory>
#include <tilecl/dtype.hpp>
#include <vector>

#include "host/array/engine.hpp"
#include "runtime/chunk.hpp"

namespace tilecl::detail {

/// A flat run of items, held in chunks of equal size. A copy shares them until one side writes.
/// Use it under the engine's lock; it may be destroyed anywhere.
class Storage {
 public:
  /// Its items are those of `home`, or, without one, undefined until they are written.
  Storage(std::shared_ptr<Engine> engine, DType dtype, std::int64_t size,
          const std::shared_ptr<const runtime::Store>& home = nullptr);
  Storage(const Storage&) = default;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  DType dtype() const { return dtype_; }
  std::int64_t size() const { return size_; }
  std::int64_t chunk_items() const { return chunk_items_; }
  std::int64_t chunk_count() const { return static_cast<std::int64_t>(chunks_.size()); }

  runtime::Chunk& chunk(std::int64_t index) const { return *chunks_[index]; }
  /// Leases a chunk for writing, after copying it if another storage shares it.
  runtime::Buffer write_on(std::int64_t index, runtime::Device& device);

  /// Copies all the items from the host.
  void fill(const runtime::Fill& source);
  /// Takes all the items, in any order, from what `produce` hands to its drain.
  void receive(const std::function<void(const runtime::Drain&)>& produce);
  /// Hands items to the host.
  void read(std::int64_t first, std::int64_t count, const runtime::Drain& drain) const;

  /// How often a chunk has been leased for writing.
  std::int64_t writes() const { return writes_; }
  /// After a write has failed halfway: makes every later read an error.
  void spoil();

 private:
  void make_chunks(const std::shared_ptr<const runtime::Store>& home);

  std::shared_ptr<Engine> engine_;
  DType dtype_;
  std::int64_t size_;
  std::int64_t chunk_items_;
  std::int64_t writes_ = 0;
  std::vector<std::shared_ptr<runtime::Chunk>> chunks_;
};

/// How a tiler sees an operand that lies in this storage.
TileOperand tile_operand(const Storage& storage, const Layout& layout);

}  // namespace tilecl::detail
