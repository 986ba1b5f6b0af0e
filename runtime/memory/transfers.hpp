#pragma once

#include <array>
#include <optional>
#include <vector>

#include "runtime/base/thread_pool.hpp"
#include "runtime/device/buffer.hpp"
#include "runtime/device/queues.hpp"
#include "runtime/device/tuning.hpp"

namespace tilecl::tunables {

/// A transfer of one piece is sent by its caller. Beyond this size, several threads share its copying on the
/// host.
inline const runtime::Tunable shared_copy_kib{"shared_copy_kib", {1, 65536}, {.gpu = 1024, .cpu = 1024}};

}  // namespace tilecl::tunables

namespace tilecl::runtime {

/// Moves bytes between the host and one device, in both directions at once. Several threads copy pieces
/// through pinned memory, or in place if the device shares the host's memory.
class Transfers {
 public:
  Transfers(const Queues& queues, const Description& device, const Tuning& tuning, const Monitor& monitor);

  std::unique_ptr<Transfer> upload(Block& block, std::uint64_t at, std::uint64_t bytes, Fill fill);
  std::unique_ptr<Transfer> download(Block& block, std::uint64_t at, std::uint64_t bytes, Sink sink,
                                     Awaited awaited);

 private:
  class Upload;
  class Download;
  class InPlace;

  struct Slot {
    std::optional<PinnedMemory> memory;
    cl::Event busy;
  };
  /// A thread fills one slot while the device reads the other.
  struct Sender {
    std::array<Slot, 2> slots;
    std::size_t turn = 0;
  };

  std::byte* when_free(Slot& slot, bool is_pool_thread) const;
  /// Runs `copy` on a piece of pinned memory whose first byte is at `at`.
  void copy_piece(ThreadPool& pool, std::size_t worker, std::uint64_t at, std::span<std::byte> piece,
                  const Fill& copy) const;

  const Queues& queues_;
  bool shares_host_memory_;
  std::uint64_t shared_copy_bytes_;
  ThreadPool uploaders_;
  ThreadPool downloaders_;
  std::vector<Sender> senders_;
  std::vector<Slot> receivers_;
};

}  // namespace tilecl::runtime
