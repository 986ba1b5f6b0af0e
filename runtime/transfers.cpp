#include "runtime/transfers.hpp"

#include <algorithm>

#include "runtime/arithmetic.hpp"

namespace tilecl::runtime {

Transfers::Transfers(const Queues& queues, const Description& device)
    : queues_(queues),
      shares_host_memory_(device.shares_host_memory),
      slot_bytes_(
          power_below(std::min({std::uint64_t{4} << 20, device.limits.alloc, device.limits.memory / 8}))) {}

Transfers::Slot& Transfers::free_slot() {
  Slot& slot = slots_.at(turn_++ % slots_.size());
  if (!slot.memory) slot.memory.emplace(queues_, slot_bytes_);
  if (const cl::Event busy = std::exchange(slot.busy, {}); busy() != nullptr) busy.wait();
  return slot;
}

void Transfers::in_place(Block& block, Queue queue, std::uint64_t at, std::uint64_t bytes,
                         const Fill& visit) {
  std::vector<cl::Event> waits;
  queues_.order_after(block, queue, waits);
  const cl_map_flags access = queue == Queue::upload ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ;
  void* mapped = queues_[queue].enqueueMapBuffer(block.memory, CL_TRUE, access, at, bytes, &waits);
  const auto unmap = [&] {
    cl::Event unmapped;
    queues_[queue].enqueueUnmapMemObject(block.memory, mapped, nullptr, &unmapped);
    block.used(queue, unmapped);
  };
  try {
    for (std::uint64_t done = 0; done < bytes; done += slot_bytes_) {
      visit(done, {static_cast<std::byte*>(mapped) + done, std::min(slot_bytes_, bytes - done)});
    }
  } catch (...) {
    unmap();
    throw;
  }
  unmap();
}

void Transfers::upload(Block& block, std::uint64_t at, std::uint64_t bytes, const Fill& fill) {
  if (shares_host_memory_) return in_place(block, Queue::upload, at, bytes, fill);
  std::vector<cl::Event> waits;
  queues_.order_after(block, Queue::upload, waits);
  for (std::uint64_t done = 0; done < bytes; done += slot_bytes_) {
    Slot& slot = free_slot();
    const std::span piece(slot.memory->data(), std::min(slot_bytes_, bytes - done));
    fill(done, piece);
    queues_[Queue::upload].enqueueWriteBuffer(block.memory, CL_FALSE, at + done, piece.size(), piece.data(),
                                              &waits, &slot.busy);
    block.used(Queue::upload, slot.busy);
    queues_[Queue::upload].flush();
  }
}

void Transfers::download(Block& block, std::uint64_t at, std::uint64_t bytes, const Drain& drain) {
  if (shares_host_memory_) return in_place(block, Queue::download, at, bytes, drain);
  std::vector<cl::Event> waits;
  queues_.order_after(block, Queue::download, waits);
  for (std::uint64_t done = 0; done < bytes; done += slot_bytes_) {
    const std::span piece(free_slot().memory->data(), std::min(slot_bytes_, bytes - done));
    queues_[Queue::download].enqueueReadBuffer(block.memory, CL_TRUE, at + done, piece.size(), piece.data(),
                                               &waits);
    drain(done, piece);
  }
}

}  // namespace tilecl::runtime
