#include "runtime/memory/pool.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "runtime/base/arithmetic.hpp"
#include "runtime/base/error.hpp"
#include "runtime/base/text.hpp"
#include "runtime/memory/image_objects.hpp"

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
  return leased(obtain(std::min<std::size_t>(size_class(bytes), device_.limits.alloc), nullptr));
}

Buffer Pool::allocate(const ImageForm& form) { return leased(obtain(form.bytes(), nullptr, &form)); }

Buffer Pool::leased(std::unique_ptr<Block> block) {
  return {block.release(), [this](Block* released) {
            released->image.reset();
            released->is_outdated = false;
            released->guarded_bytes.reset();
            spare_.emplace(released->bytes, released);
          }};
}

std::unique_ptr<Block> Pool::take_spare(std::size_t bytes, const ImageForm* form) {
  for (auto spare = spare_.lower_bound(bytes); spare != spare_.end() && spare->first == bytes; ++spare) {
    const ImageForm* its = spare->second->form;
    if (its == form || (its != nullptr && form != nullptr && *its == *form))
      return std::move(spare_.extract(spare).mapped());
  }
  return nullptr;
}

Buffer Pool::borrow(const std::shared_ptr<const std::byte>& memory, std::size_t bytes) {
  using Hold = std::shared_ptr<const std::byte>;
  Buffer buffer(obtain(bytes, memory.get()).release(), [this](const Block* block) {
    held_bytes_ -= block->bytes;
    delete block;
  });
  buffer->memory.setDestructorCallback([](cl_mem /*buffer*/, void* hold) { delete static_cast<Hold*>(hold); },
                                       new Hold(memory));
  return buffer;
}

std::unique_ptr<Block> Pool::obtain(std::size_t bytes, const std::byte* borrowed, const ImageForm* form) {
  constexpr std::chrono::milliseconds longest_pause{128};
  std::chrono::milliseconds pause{1};
  bool settled = false;
  for (;;) {
    if (auto spare = borrowed == nullptr ? take_spare(bytes, form) : nullptr) return spare;
    if (held_bytes_ + bytes > device_.limits.memory) {
      if (make_room()) continue;
      fail(Blame::request, "the smallest tile needs {} at once, which passes the limit memory={} of {}",
           size_text(held_bytes_ + bytes), size_text(device_.limits.memory), device_.name);
    }
    try {
      return create(bytes, borrowed, form);
    } catch (const cl::Error& error) {
      // Another process may have the memory, or queued work may still hold buffers that were dropped.
      if (!is_lack_of_memory(error)) throw;
      if (settled && !make_room()) {
        if (pause > longest_pause) throw;
        // A driver may free a buffer some time after its last use, on a thread of its own.
        std::this_thread::sleep_for(std::exchange(pause, 2 * pause));
      }
      queues_.finish();
      settled = true;
    }
  }
}

std::unique_ptr<Block> Pool::create(std::size_t bytes, const std::byte* borrowed, const ImageForm* form) {
  auto block = std::make_unique<Block>();
  block->bytes = bytes;
  if (borrowed != nullptr) {
    block->memory = cl::Buffer(queues_.context(), CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, bytes,
                               const_cast<std::byte*>(borrowed));
  } else if (form != nullptr) {
    create_image(queues_, *block, *form);
  } else {
    block->memory =
        cl::Buffer(queues_.context(), CL_MEM_READ_WRITE, bytes + (device_.is_guarded ? 2 * margin_bytes : 0));
    // Drivers allocate at first use. Touch it now, while a failure can still be answered by eviction.
    cl::Event touched;
    queues_[Queue::setup].enqueueFillBuffer(block->memory, cl_uint{0}, 0, sizeof(cl_uint), nullptr, &touched);
    touched.wait();
    if (device_.is_guarded) {
      const cl_buffer_region middle{margin_bytes, bytes};
      block->parent = block->memory;
      block->memory = block->parent.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &middle);
    }
  }
  held_bytes_ += bytes;
  counters_.peak_bytes = std::max(counters_.peak_bytes, held_bytes_);
  return block;
}

bool Pool::make_room() {
  if (!spare_.empty()) {
    const std::unique_ptr<Block> largest = std::move(spare_.extract(std::prev(spare_.end())).mapped());
    held_bytes_ -= largest->bytes;
    // The driver keeps a buffer for as long as queued work uses it, which would overdraw the budget.
    if (const cl::Event use = queues_.last_use(*largest); use() != nullptr) use.wait();
    return true;
  }
  const std::vector<const Evictable*> leaving = next_to_go();
  if (leaving.empty()) return false;
  // Saving the next ones meanwhile is what lets downloads overlap the rest of the work.
  for (const Evictable* evictable : leaving) evictable->prepare();
  const std::function<void()> evict = leaving.front()->evict;  // It is copied, since it destroys the entry.
  evict();
  return true;
}

std::vector<const Evictable*> Pool::next_to_go() const {
  constexpr std::size_t look_ahead = 4;
  constexpr std::size_t stream_buffers = 6;
  const auto idle = [&](auto first, const auto& last, std::size_t most, auto accepts) {
    std::vector<const Evictable*> found;
    for (; first != last && found.size() < most; ++first) {
      if (first->buffer.use_count() == 1 && accepts(*first)) found.push_back(&*first);
    }
    return found;
  };
  // A stream recycles its last few buffers, enough to keep the queues busy. Whatever else is resident stays,
  // the stream's own start included, which the next pass over it then finds in place.
  const auto recent = std::next(evictables_.rbegin(), std::min<std::ptrdiff_t>(std::ssize(evictables_), 64));
  const auto stream = idle(evictables_.rbegin(), recent, stream_buffers, [](const Evictable& evictable) {
    return evictable.streams && !evictable.awaited;
  });
  if (stream.size() == stream_buffers) return {stream.rbegin(), stream.rbegin() + look_ahead};
  auto oldest = idle(evictables_.begin(), evictables_.end(), look_ahead,
                     [](const Evictable& evictable) { return !evictable.awaited; });
  if (oldest.empty())
    oldest = idle(evictables_.begin(), evictables_.end(), 1, [](const Evictable&) { return true; });
  return oldest;
}

}  // namespace tilecl::runtime
