#include "runtime/pool.hpp"

#include <algorithm>

#include "runtime/arithmetic.hpp"
#include "runtime/error.hpp"
#include "runtime/text.hpp"

namespace tilecl::runtime {
namespace {

/// Sixteen sizes between powers of two let similar requests share buffers, and waste at most 6%.
std::size_t size_class(std::size_t bytes) {
  constexpr std::size_t smallest = 128;
  return round_up(std::max(bytes, smallest), std::max(power_below(bytes) / 16, smallest));
}

bool is_lack_of_memory(const cl::Error& error) {
  return error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_OUT_OF_RESOURCES ||
         error.err() == CL_OUT_OF_HOST_MEMORY;
}

}  // namespace

Buffer Pool::allocate(std::size_t bytes) {
  if (bytes > device_.limits.alloc) {
    fail(Blame::request, "the smallest tile needs a buffer of {}, which passes the limit alloc={} of {}",
         size_text(bytes), size_text(device_.limits.alloc), device_.name);
  }
  return {obtain(std::min<std::size_t>(size_class(bytes), device_.limits.alloc)).release(),
          [this](Block* block) { spare_.emplace(block->bytes, block); }};
}

std::unique_ptr<Block> Pool::obtain(std::size_t bytes) {
  bool settled = false;
  for (;;) {
    if (const auto spare = spare_.lower_bound(bytes); spare != spare_.end() && spare->first == bytes) {
      return std::move(spare_.extract(spare).mapped());
    }
    if (held_bytes_ + bytes > device_.limits.memory) {
      if (make_room()) continue;
      fail(Blame::request, "the smallest tile needs {} at once, which passes the limit memory={} of {}",
           size_text(held_bytes_ + bytes), size_text(device_.limits.memory), device_.name);
    }
    try {
      return create(bytes);
    } catch (const cl::Error& error) {
      // Another process may have the memory, or queued work may still hold buffers that were dropped.
      if (!is_lack_of_memory(error) || (settled && !make_room())) throw;
      queues_.finish();
      settled = true;
    }
  }
}

std::unique_ptr<Block> Pool::create(std::size_t bytes) {
  auto block = std::make_unique<Block>();
  block->memory = cl::Buffer(queues_.context(), CL_MEM_READ_WRITE, bytes);
  block->bytes = bytes;
  // Drivers allocate at first use. Touch it now, while a failure can still be answered by eviction.
  cl::Event touched;
  queues_[Queue::upload].enqueueFillBuffer(block->memory, cl_uint{0}, 0, sizeof(cl_uint), nullptr, &touched);
  touched.wait();
  held_bytes_ += bytes;
  counters_.peak_bytes = std::max(counters_.peak_bytes, held_bytes_);
  return block;
}

bool Pool::make_room() {
  if (!spare_.empty()) {
    const auto largest = std::prev(spare_.end());
    // The driver keeps a buffer for as long as queued work uses it, which would overdraw the budget.
    if (const cl::Event& use = largest->second->last_use; use() != nullptr) use.wait();
    held_bytes_ -= largest->first;
    spare_.erase(largest);
    return true;
  }
  const auto idle =
      std::ranges::find_if(tenants_, [](const Tenant& tenant) { return tenant.buffer.use_count() == 1; });
  if (idle == tenants_.end()) return false;
  const std::function<void()> evict = idle->evict;  // A copy, since it destroys the tenant.
  evict();
  return true;
}

}  // namespace tilecl::runtime
