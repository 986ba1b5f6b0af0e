#pragma once

#include <map>
#include <memory>
#include <tilecl/dtype.hpp>
#include <vector>

#include "host/core/rank_map.hpp"
#include "host/engine/engine.hpp"
#include "runtime/chunk.hpp"
#include "runtime/foreign.hpp"

namespace tilecl::detail {

/// The buffers in which this process holds a storage's items: chunks of equal size, or all of them joined.
/// A copy shares them until one side writes. On a cluster a chunk is made when it is first used, so a rank
/// has only its own. Use it under the engine's lock.
class ChunkTable {
 public:
  /// It has no buffers before reset() or borrow().
  ChunkTable(Engine& engine, DType dtype, std::int64_t size)
      : engine_(&engine), dtype_(dtype), size_(size), chunk_items_(engine.plan().chunk_items(dtype)) {}

  Engine& engine() const { return *engine_; }
  DType dtype() const { return dtype_; }
  std::int64_t size() const { return size_; }
  std::int64_t chunk_items() const { return chunk_items_; }
  std::int64_t count() const { return (size_ + chunk_items_ - 1) / chunk_items_; }
  Interval interval_of(std::int64_t index) const;

  /// Makes new chunks. Their items are those of `home`, or, without one, undefined until they are written.
  void reset(const std::shared_ptr<const runtime::Store>& home);
  /// Takes the items of a foreign buffer, which is never evicted. If it is only to be read, a write copies.
  void borrow(const runtime::Buffer& foreign, runtime::ForeignUse use);
  /// Lets go of all the buffers.
  void release();
  /// Makes every later read an error.
  void invalidate();

  /// Whether the items lie in a foreign buffer whose owner may change them.
  bool is_borrowed() const { return !read_only_.empty(); }
  bool is_foreign() const { return !foreign_.empty(); }
  /// Whether some of the items have yet to be read from a file.
  bool awaits_file() const;
  /// Whether another table has some of its chunks.
  bool shares_chunks() const;
  /// Whether the two share memory, which only foreign buffers can.
  bool may_overlap(const ChunkTable& other) const;

  runtime::Chunk& at(std::int64_t index);
  /// The numbers of the chunks that reach into the interval and are not unwritten.
  std::vector<std::int64_t> written_within(Interval interval);
  /// Whether some chunks have yet to be made from the home that reset() was given.
  bool has_unmade_chunks() const { return home_ != nullptr; }
  /// Makes those of them that reach into the intervals. The others become unwritten.
  void make_only(const std::vector<Interval>& intervals);
  /// Leases a chunk for writing, after copying it if another table shares it.
  runtime::Buffer write_on(std::int64_t index, runtime::Device& device);
  /// How often write_on() has succeeded.
  std::int64_t writes() const { return writes_; }
  /// Puts a new chunk in the place of one that another table may share.
  void replace(std::int64_t index, runtime::Chunk::Home home);
  /// Keeps only the copies off the devices.
  void leave_devices();
  /// Hands items to the host.
  void read(std::int64_t first, std::int64_t count, const runtime::Sink& sink);

  // These lease all the items in one buffer. They stay joined until something needs the chunks.
  runtime::Buffer read_joined(runtime::Device& device);
  runtime::Buffer write_joined(runtime::Device& device);
  /// Brings the chunks up to date after write_joined(). That takes room, so a pass calls it before it leases
  /// anything.
  void restore();
  /// Restores the chunks, and drops the joined copy that a change to them would outdate.
  void split();

 private:
  std::shared_ptr<runtime::Chunk> new_chunk(std::int64_t index, runtime::Chunk::Home home) const;
  void make_chunks(const std::shared_ptr<const runtime::Store>& home);
  std::shared_ptr<runtime::Chunk>& entry(std::int64_t index);
  void join(runtime::Device& device);

  Engine* engine_;
  DType dtype_;
  std::int64_t size_;
  std::int64_t chunk_items_;
  std::int64_t writes_ = 0;
  std::map<std::int64_t, std::shared_ptr<runtime::Chunk>> chunks_;
  std::shared_ptr<const runtime::Store> home_;  ///< That of the chunks that have yet to be made.
  bool is_only_joined_ = false;                 ///< Only `joined_` is up to date.
  std::shared_ptr<runtime::Chunk> joined_;
  std::vector<runtime::Buffer> foreign_;                    ///< Leases on the whole and on its parts.
  std::vector<std::shared_ptr<runtime::Chunk>> read_only_;  ///< A second owner makes a write copy them.
};

}  // namespace tilecl::detail
