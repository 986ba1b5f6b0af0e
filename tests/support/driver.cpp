#include "tests/support/driver.hpp"

#include <CL/cl.h>
#include <dlfcn.h>
#include <array>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

std::atomic<support::Driver*> active;
int broken_platform;

bool command_fails() {
  support::Driver* driver = active;
  return driver != nullptr && ++driver->commands == driver->failing_command;
}

struct Allocation {
  std::shared_ptr<support::Driver::Memory> memory;
  std::int64_t bytes;
};

void on_release(cl_mem /*buffer*/, void* record) {
  const std::unique_ptr<Allocation> allocation(static_cast<Allocation*>(record));
  allocation->memory->free_bytes += allocation->bytes;
  --allocation->memory->live_buffers;
}

}  // namespace

support::Driver::Driver() { active = this; }

support::Driver::~Driver() { active = nullptr; }

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): OpenCL's
// own.
cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (active == nullptr || !active.load()->has_broken_platform)
    return REAL(clGetPlatformIDs)(room, platforms, count);
  if (platforms != nullptr) *platforms++ = reinterpret_cast<cl_platform_id>(&broken_platform);
  const cl_int status = REAL(clGetPlatformIDs)(room > 0 ? room - 1 : 0, platforms, count);
  if (count != nullptr) ++*count;
  return status;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                      cl_uint* count) {
  if (platform == reinterpret_cast<cl_platform_id>(&broken_platform)) return CL_OUT_OF_HOST_MEMORY;
  return REAL(clGetDeviceIDs)(platform, type, room, devices, count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void* value, size_t* size) {
  const cl_int status = REAL(clGetDeviceInfo)(device, what, room, value, size);
  if (what == CL_DEVICE_HOST_UNIFIED_MEMORY && value != nullptr && active != nullptr &&
      active.load()->has_own_memory) {
    *static_cast<cl_bool*>(value) = CL_FALSE;
  }
  return status;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* user) {
  const cl_int status = REAL(clBuildProgram)(program, count, devices, options, notify, user);
  support::Driver* driver = active;
  return driver != nullptr && driver->failing_builds-- > 0 ? CL_BUILD_PROGRAM_FAILURE : status;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status) {
  support::Driver* driver = active;
  const auto taken = static_cast<std::int64_t>((flags & CL_MEM_ALLOC_HOST_PTR) != 0 ? 0 : bytes);
  if (driver != nullptr && driver->memory->free_bytes < taken) {
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  cl_mem buffer = REAL(clCreateBuffer)(context, flags, bytes, host, status);
  if (driver != nullptr && buffer != nullptr) {
    driver->memory->free_bytes -= taken;
    ++driver->memory->live_buffers;
    clSetMemObjectDestructorCallback(buffer, on_release, new Allocation{driver->memory, taken});
  }
  return buffer;
}

// Exported, so that the libraries call it too.
[[gnu::visibility("default")]] cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel,
                                                             cl_uint axes, const size_t* offset,
                                                             const size_t* global, const size_t* local,
                                                             cl_uint count, const cl_event* waits,
                                                             cl_event* event) {
  if (command_fails()) return CL_OUT_OF_RESOURCES;
  if (support::Driver* driver = active) {
    driver->queues.insert(queue);
    std::array<char, 256> name{};
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
    if (name.data() == driver->watched_kernel) {
      ++driver->watched_launches;
      if (driver->drops_watched) return clEnqueueMarkerWithWaitList(queue, count, waits, event);
    }
  }
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, global, local, count, waits, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t at, size_t bytes,
                            const void* from, cl_uint count, const cl_event* waits, cl_event* event) {
  if (command_fails()) return CL_OUT_OF_RESOURCES;
  return REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, at, bytes, from, count, waits, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t at, size_t bytes,
                           void* to, cl_uint count, const cl_event* waits, cl_event* event) {
  if (command_fails()) return CL_OUT_OF_RESOURCES;
  return REAL(clEnqueueReadBuffer)(queue, buffer, blocks, at, bytes, to, count, waits, event);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
