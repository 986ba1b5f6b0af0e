#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <span>

namespace tilecl::runtime {

struct Block;

/// A lease on device memory: it is neither evicted nor reused while a copy of the handle lives. A lease may
/// end as soon as its work is enqueued, since later uses of the block are ordered after that work.
using Buffer = std::shared_ptr<Block>;

/// The host's side of a transfer. It is called with pieces in any order, from several threads at once;
/// `at` counts from the start of the transfer.
using Fill = std::function<void(std::uint64_t at, std::span<std::byte> piece)>;
using Sink = std::function<void(std::uint64_t at, std::span<const std::byte> piece)>;

/// A transfer that runs in the background; destroying it abandons the rest. Its buffer has to outlive it.
/// Meanwhile nothing may write that buffer, nor read it if this is an upload.
class Transfer {
 public:
  virtual ~Transfer() = default;
  /// Afterwards the host's side is complete, and the buffer may be used. Call it once.
  virtual void wait() = 0;
};

/// When the caller is going to wait for a transfer. A short one that is awaited soon runs at the call.
enum class Awaited { soon, late };

/// A buffer that the pool may take back while nobody else leases it.
struct Evictable {
  Buffer buffer;
  std::function<void()> prepare;  ///< Starts to save the content, since its eviction is near.
  std::function<void()> evict;    ///< Saves the content if it must, and removes this entry from the list.
  bool streams = false;  ///< Part of an array that cannot stay, and should displace nothing that can.
  bool awaited = false;  ///< Fetched ahead for a tile that has not run yet.
};

/// Least recently used first.
using Evictables = std::list<Evictable>;

}  // namespace tilecl::runtime
