#pragma once

#include <array>
#include <optional>
#include <vector>

#include "runtime/base/thread_pool.hpp"
#include "runtime/device/buffer.hpp"
#include "runtime/device/queues.hpp"
#include "runtime/device/tuning.hpp"

namespace tilecl::tunables {

/// The smallest pieces into which a short transfer through pinned memory is cut.
inline const runtime::Tunable least_transfer_kib{"least_transfer_kib", {1, 65536}, {.gpu = 512, .cpu = 512}};

}  // namespace tilecl::tunables

namespace tilecl::runtime {

/// Moves bytes between the host and one device, in both directions at once. Several threads copy pieces
/// through pinned memory, or in place if the device shares the host's memory.
class Transfers {
 public:
  Transfers(const Queues& queues, const Description& device, const Tuning& tuning, const Monitor& monitor);

  std::unique_ptr<Transfer> upload(Block& block, std::uint64_t at, std::uint64_t bytes, Fill fill);
  std::unique_ptr<Transfer> download(Block& block, std::uint64_t at, std::uint64_t bytes, Sink sink);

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

  const Queues& queues_;
  bool shares_host_memory_;
  std::uint64_t least_piece_bytes_;
  ThreadPool uploaders_;
  ThreadPool downloaders_;
  std::vector<Sender> senders_;
  std::vector<Slot> receivers_;
};

}  // namespace tilecl::runtime
