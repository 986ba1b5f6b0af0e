#include "runtime/foreign.hpp"

#include "runtime/device.hpp"
#include "runtime/device/queues.hpp"

namespace tilecl::runtime {
namespace {

Buffer as_foreign(cl::Buffer memory, std::uint64_t bytes) {
  return std::make_shared<Block>(Block{.memory = std::move(memory), .bytes = bytes, .is_foreign = true});
}

/// Sub-buffers do not nest.
cl::Buffer root_of(const cl::Buffer& memory) {
  cl_mem parent = nullptr;
  memory.getInfo(CL_MEM_ASSOCIATED_MEMOBJECT, &parent);
  return parent != nullptr ? cl::Buffer(parent, true) : memory;
}

}  // namespace

Buffer foreign_buffer(const Device& device, void* memory, std::uint64_t bytes, ForeignUse use) {
  if (device.description().adopted_queue == nullptr)
    fail(Blame::request, "the context shares no buffers; make it with adopt()");
  if (memory == nullptr) fail(Blame::request, "the buffer is null");
  const cl::Buffer buffer(static_cast<cl_mem>(memory), true);
  if (buffer.getInfo<CL_MEM_TYPE>() != CL_MEM_OBJECT_BUFFER) fail(Blame::request, "an image is no buffer");
  if (buffer.getInfo<CL_MEM_CONTEXT>()() != device.handles().context)
    fail(Blame::request, "the buffer belongs to another OpenCL context than the adopted queue");
  if (buffer.getInfo<CL_MEM_SIZE>() < bytes)
    fail(Blame::request, "the array needs {} bytes, but the buffer has {}", bytes,
         buffer.getInfo<CL_MEM_SIZE>());
  const bool reads = use == ForeignUse::read;
  if ((buffer.getInfo<CL_MEM_FLAGS>() & (reads ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY)) != 0)
    fail(Blame::request, "the buffer is {}; make it CL_MEM_READ_WRITE",
         reads ? "CL_MEM_WRITE_ONLY" : "CL_MEM_READ_ONLY");
  return as_foreign(buffer, bytes);
}

Buffer foreign_part(const Buffer& whole, std::uint64_t at, std::uint64_t bytes) {
  const cl_buffer_region region{whole->memory.getInfo<CL_MEM_OFFSET>() + at, bytes};
  return as_foreign(root_of(whole->memory).createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region), bytes);
}

bool share_memory(const Buffer& one, const Buffer& other) {
  return root_of(one->memory)() == root_of(other->memory)();
}

}  // namespace tilecl::runtime
