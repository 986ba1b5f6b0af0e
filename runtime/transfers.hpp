#pragma once

#include <array>
#include <optional>

#include "runtime/buffer.hpp"
#include "runtime/queues.hpp"

namespace tilecl::runtime {

/// Moves bytes between the host and one device: through pinned memory, or in place if they share memory.
class Transfers {
 public:
  Transfers(const Queues& queues, const Description& device);

  /// Returns once `fill` has been called for everything; the device may still be receiving.
  void upload(Block& block, std::uint64_t at, std::uint64_t bytes, const Fill& fill);
  void download(Block& block, std::uint64_t at, std::uint64_t bytes, const Drain& drain);

 private:
  struct Slot {
    std::optional<PinnedMemory> memory;
    cl::Event busy;
  };

  Slot& free_slot();
  void in_place(Block& block, Queue queue, std::uint64_t at, std::uint64_t bytes, const Fill& visit);

  const Queues& queues_;
  bool shares_host_memory_;
  std::uint64_t slot_bytes_;
  std::array<Slot, 2> slots_;
  std::size_t turn_ = 0;
};

}  // namespace tilecl::runtime
