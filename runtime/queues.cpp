#include "runtime/queues.hpp"

namespace tilecl::runtime {

Queues::Queues(const Description& description)
    : device_(static_cast<cl_device_id>(description.handle), true), context_(device_) {
  for (cl::CommandQueue& queue : queues_) queue = cl::CommandQueue(context_, device_);
}

void Queues::order_after(const Block& block, Queue queue, std::vector<cl::Event>& waits) const {
  if (block.last_queue == queue || block.last_use() == nullptr) return;
  // A queue that was never flushed may never reach the event.
  (*this)[block.last_queue].flush();
  waits.push_back(block.last_use);
}

void Queues::finish() const {
  for (const cl::CommandQueue& queue : queues_) queue.finish();
}

void Queues::settle() const noexcept {
  for (const cl::CommandQueue& queue : queues_) clFinish(queue());
}

PinnedMemory::PinnedMemory(const Queues& queues, std::size_t bytes)
    : queues_(queues),
      memory_(queues.context(), CL_MEM_ALLOC_HOST_PTR, bytes),
      data_(static_cast<std::byte*>(
          queues[Queue::upload].enqueueMapBuffer(memory_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes))) {}

PinnedMemory::~PinnedMemory() {
  queues_.settle();
  clEnqueueUnmapMemObject(queues_[Queue::upload](), memory_(), data_, 0, nullptr, nullptr);
  queues_.settle();
}

}  // namespace tilecl::runtime
