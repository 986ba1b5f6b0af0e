#pragma once

#include <array>
#include <memory>
#include <optional>

#include "runtime/device/queues.hpp"
#include "runtime/memory/readback.hpp"

namespace tilecl::runtime {

/// Reads small results into pinned memory behind the kernels that make them, without waiting.
class ReadbackRing {
 public:
  ReadbackRing(const Queues& queues, const Limits& limits);

  std::shared_ptr<Readback> read(Block& block, std::size_t bytes);

 private:
  class Letter;
  struct Slot {
    std::weak_ptr<Letter> letter;
    Block uses;
  };
  static constexpr std::size_t slot_count = 8;

  const Queues& queues_;
  std::size_t slot_bytes_;
  std::optional<PinnedMemory> memory_;
  std::array<Slot, slot_count> slots_;
  std::size_t turn_ = 0;
};

}  // namespace tilecl::runtime
