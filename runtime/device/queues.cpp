#include "runtime/device/queues.hpp"

#include <fmt/format.h>

namespace tilecl::runtime {

namespace {

cl::CommandQueue adopted_queue(const Description& device) {
  return cl::CommandQueue(static_cast<cl_command_queue>(device.adopted_queue), true);
}

const char* name_of(Queue queue) {
  return std::array{"compute", "compute, side", "upload", "download", "setup"}.at(static_cast<int>(queue));
}

}  // namespace

Queues::Queues(const Description& description, Trace* trace)
    : device_(static_cast<cl_device_id>(description.handle), true),
      context_(description.adopted_queue != nullptr ? adopted_queue(description).getInfo<CL_QUEUE_CONTEXT>()
                                                    : cl::Context(device_)),
      trace_(trace),
      label_(fmt::format("device {}: {}", description.index, description.name)) {
  for (cl::CommandQueue& queue : queues_)
    queue = cl::CommandQueue(context_, device_, trace != nullptr ? CL_QUEUE_PROFILING_ENABLE : 0);
  // All kernels have to be in order with the program's own.
  if (description.adopted_queue != nullptr)
    queues_[static_cast<int>(Queue::compute)] = queues_[static_cast<int>(Queue::side)] =
        adopted_queue(description);
}

void Queues::record(Queue queue, std::string_view name, std::uint64_t bytes, const cl::Event& event,
                    const cl::Event& since) const {
  if (trace_ != nullptr)
    trace_->add_command({label_, name_of(queue)}, std::string(name), bytes, event(), since());
}

Trace::Span Queues::host_span(Queue queue, std::size_t worker, std::uint64_t bytes) const {
  if (trace_ == nullptr) return {nullptr, {}, {}};
  return {
      trace_, {label_, fmt::format("{} in place, thread {}", name_of(queue), worker)}, name_of(queue), bytes};
}

void Queues::order_after(const Block& block, Queue queue, std::vector<cl::Event>& waits) const {
  if (block.is_foreign && queue != Queue::compute) waits.push_back(marker(Queue::compute));
  if (block.last_queue == queue) return;
  const cl::Event event = last_use(block);
  if (event() == nullptr || event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE) return;
  // A queue that was never flushed may never reach the event.
  (*this)[block.last_queue].flush();
  waits.push_back(event);
}

cl::Event Queues::last_use(const Block& block) const {
  return block.lacks_event ? marker(block.last_queue) : block.last_use;
}

cl::Event Queues::marker(Queue queue) const {
  cl::Event reached;
  (*this)[queue].enqueueMarkerWithWaitList(nullptr, &reached);
  (*this)[queue].flush();
  return reached;
}

void Queues::join(Queue earlier, Queue later) const {
  const std::vector<cl::Event> waits{marker(earlier)};
  (*this)[later].enqueueBarrierWithWaitList(&waits);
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
          queues[Queue::setup].enqueueMapBuffer(memory_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes))) {}

PinnedMemory::~PinnedMemory() {
  queues_.settle();
  clEnqueueUnmapMemObject(queues_[Queue::setup](), memory_(), data_, 0, nullptr, nullptr);
  queues_.settle();
}

}  // namespace tilecl::runtime
