#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/base/opencl.hpp"
#include "runtime/base/trace.hpp"
#include "runtime/device/description.hpp"
#include "runtime/device/image_form.hpp"

namespace tilecl::runtime {

/// `setup` touches and maps new memory, which should not wait behind the work on the others.
/// Kernels on `side` may overlap those on `compute`.
enum class Queue { compute, side, upload, download, setup };

/// Of each margin of a guarded buffer.
inline constexpr std::size_t margin_bytes = 64 << 10;

/// A device allocation. Its uses run in the order in which they were enqueued, whatever their queues.
struct Block {
  cl::Buffer memory;
  std::size_t bytes = 0;
  cl::Event last_use{};
  Queue last_queue = Queue::compute;
  bool lacks_event = false;  ///< Its last use is somewhere on that queue.
  bool is_foreign = false;   ///< Its owner may have work for it on the compute queue.

  /// What holds `memory`: the same bytes with their margins on a guarded device, or the pixels of an image of
  /// a buffer.
  cl::Buffer parent{};
  std::optional<std::uint64_t> guarded_bytes{};  ///< The margins around so many bytes hold their pattern.
  std::uint32_t pattern = 0;

  const ImageForm* form = nullptr;  ///< It is null unless `memory` is an image.
  std::shared_ptr<Block> image{};   ///< The same content as an image, while only users' kernels have used it.
  bool is_outdated = false;         ///< Only `image` has the latest content.

  void used(Queue queue, const cl::Event& event) {
    last_use = event;
    last_queue = queue;
    lacks_event = false;
  }
  void used_without_event(Queue queue) {
    last_queue = queue;
    lacks_event = true;
  }
};

/// A device's OpenCL context and its in-order queues.
class Queues {
 public:
  /// With a trace, the queues time their commands.
  Queues(const Description& description, Trace* trace);

  const cl::Device& device() const { return device_; }
  const cl::Context& context() const { return context_; }
  const cl::CommandQueue& operator[](Queue queue) const { return queues_.at(static_cast<int>(queue)); }

  /// Adds what a command on `queue` has to wait for before it may use the block.
  void order_after(const Block& block, Queue queue, std::vector<cl::Event>& waits) const;
  /// An event that completes no earlier than the block's last use, or null.
  cl::Event last_use(const Block& block) const;
  /// An event that completes with all that is on the queue so far.
  cl::Event marker(Queue queue) const;
  /// Makes what is enqueued on `later` from now on wait for all that is on `earlier`.
  void join(Queue earlier, Queue later) const;
  void finish() const;
  /// As finish(), for a destructor: a failed device has nothing left to wait for.
  void settle() const noexcept;

  Trace* trace() const { return trace_; }
  /// Adds a command that was just enqueued to the trace, if there is one; with `since`, all after that event.
  void record(Queue queue, std::string_view name, std::uint64_t bytes, const cl::Event& event,
              const cl::Event& since = {}) const;
  /// For a transfer's piece that a host thread copies in place.
  Trace::Span host_span(Queue queue, std::size_t worker, std::uint64_t bytes) const;

 private:
  cl::Device device_;
  cl::Context context_;
  std::array<cl::CommandQueue, 5> queues_;
  Trace* trace_;
  std::string label_;
};

/// Host memory that the device reaches at the link's full speed.
class PinnedMemory {
 public:
  PinnedMemory(const Queues& queues, std::size_t bytes);
  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;
  ~PinnedMemory();

  std::byte* data() const { return data_; }

 private:
  const Queues& queues_;
  cl::Buffer memory_;
  std::byte* data_;
};

}  // namespace tilecl::runtime
