#pragma once

#include <array>
#include <vector>

#include "runtime/description.hpp"
#include "runtime/opencl.hpp"

namespace tilecl::runtime {

enum class Queue { compute, upload, download };

/// A device allocation. Its uses run in the order in which they were enqueued, whatever their queues.
struct Block {
  cl::Buffer memory;
  std::size_t bytes = 0;
  cl::Event last_use;
  Queue last_queue = Queue::compute;

  void used(Queue queue, const cl::Event& event) {
    last_use = event;
    last_queue = queue;
  }
};

/// A device's OpenCL context and its three in-order queues.
class Queues {
 public:
  explicit Queues(const Description& description);

  const cl::Device& device() const { return device_; }
  const cl::Context& context() const { return context_; }
  const cl::CommandQueue& operator[](Queue queue) const { return queues_.at(static_cast<int>(queue)); }

  /// Adds what a command on `queue` has to wait for before it may use the block.
  void order_after(const Block& block, Queue queue, std::vector<cl::Event>& waits) const;
  void finish() const;
  /// As finish(), for a destructor: a failed device has nothing left to wait for.
  void settle() const noexcept;

 private:
  cl::Device device_;
  cl::Context context_;
  std::array<cl::CommandQueue, 3> queues_;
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
