#pragma once

#include <map>
#include <memory>

#include "runtime/base/counters.hpp"
#include "runtime/device/buffer.hpp"
#include "runtime/device/queues.hpp"

namespace tilecl::runtime {

/// Keeps a device's buffers within its budget, and released ones for reuse.
class Pool {
 public:
  Pool(const Queues& queues, const Description& device, Counters& counters)
      : queues_(queues), device_(device), counters_(counters) {}

  /// Makes room by dropping spare buffers, then by evicting those that nobody leases. If leases leave no
  /// room, it fails.
  Buffer allocate(std::size_t bytes);
  /// An image, in the same way. The form has to last as long as the pool is in use.
  Buffer allocate(const ImageForm& form);
  /// A read-only buffer that is the host's memory itself, which it keeps until the device is done with it.
  Buffer borrow(const std::shared_ptr<const std::byte>& memory, std::size_t bytes);

  std::uint64_t held_bytes() const { return held_bytes_; }
  Evictables& evictables() { return evictables_; }

 private:
  std::unique_ptr<Block> obtain(std::size_t bytes, const std::byte* borrowed,
                                const ImageForm* form = nullptr);
  std::unique_ptr<Block> create(std::size_t bytes, const std::byte* borrowed, const ImageForm* form);
  /// Null if there is none.
  std::unique_ptr<Block> take_spare(std::size_t bytes, const ImageForm* form);
  Buffer leased(std::unique_ptr<Block> block);
  bool make_room();
  std::vector<const Evictable*> next_to_go() const;

  const Queues& queues_;
  const Description& device_;
  Counters& counters_;
  std::uint64_t held_bytes_ = 0;
  std::multimap<std::size_t, std::unique_ptr<Block>> spare_;
  Evictables evictables_;
};

}  // namespace tilecl::runtime
