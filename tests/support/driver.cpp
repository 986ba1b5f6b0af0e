#include "tests/support/driver.hpp"

#include <CL/cl.h>
#include <dlfcn.h>
#include <algorithm>
#include <array>
#include <chrono>
#include <thread>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

std::atomic<support::Driver*> active;
int broken_platform;
constexpr size_t small_group = 256;

bool command_fails() {
  support::Driver* driver = active;
  return driver != nullptr && ++driver->commands == driver->failing_command;
}

/// Null if it is a real one.
support::RecordedPlatform* recorded(cl_platform_id handle) {
  if (active == nullptr) return nullptr;
  for (support::RecordedPlatform& platform : active.load()->platforms) {
    if (static_cast<const void*>(&platform) == handle) return &platform;
  }
  return nullptr;
}

const support::RecordedDevice* recorded(cl_device_id handle) {
  if (active == nullptr) return nullptr;
  for (const support::RecordedPlatform& platform : active.load()->platforms) {
    for (const support::RecordedDevice& device : platform.devices) {
      if (static_cast<const void*>(&device) == handle) return &device;
    }
  }
  return nullptr;
}

std::vector<cl_platform_id> real_platforms() {
  cl_uint count = 0;
  REAL(clGetPlatformIDs)(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  if (count > 0) REAL(clGetPlatformIDs)(count, platforms.data(), nullptr);
  return platforms;
}

cl_device_id real_device() {
  cl_device_id device = nullptr;
  for (cl_platform_id platform : real_platforms()) {
    if (REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) == CL_SUCCESS) break;
  }
  return device;
}

cl_int give_bytes(const std::string& bytes, size_t room, void* value, size_t* size) {
  if (size != nullptr) *size = bytes.size();
  if (value == nullptr) return CL_SUCCESS;
  if (room < bytes.size()) return CL_INVALID_VALUE;
  std::ranges::copy(bytes, static_cast<char*>(value));
  return CL_SUCCESS;
}

template <class Handle>
cl_int give_handles(const std::vector<Handle>& all, cl_uint room, Handle* handles, cl_uint* count) {
  if (count != nullptr) *count = all.size();
  if (handles != nullptr) std::copy_n(all.begin(), std::min<size_t>(room, all.size()), handles);
  return CL_SUCCESS;
}

bool is_compiled_for_small_groups(cl_kernel kernel) {
  if (active == nullptr || !active.load()->compiles_for_small_groups) return false;
  cl_program program = nullptr;
  clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), static_cast<void*>(&program), nullptr);
  size_t size = 0;
  clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  std::string source(size, ' ');
  clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
  return source.find("amdgpu_flat_work_group_size(1, 1024)") == std::string::npos;
}

bool has_lax_floats() { return active != nullptr && active.load()->has_lax_floats; }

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
  support::Driver* driver = active;
  if (driver == nullptr) return REAL(clGetPlatformIDs)(room, platforms, count);
  std::vector<cl_platform_id> all = real_platforms();
  if (driver->hides_real_platforms) all.clear();
  if (driver->has_broken_platform)
    all.insert(all.begin(), reinterpret_cast<cl_platform_id>(&broken_platform));
  for (support::RecordedPlatform& platform : driver->platforms)
    all.push_back(reinterpret_cast<cl_platform_id>(&platform));
  return give_handles(all, room, platforms, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t room, void* value,
                         size_t* size) {
  if (recorded(platform) == nullptr) return REAL(clGetPlatformInfo)(platform, what, room, value, size);
  return give_bytes((what == CL_PLATFORM_NAME ? recorded(platform)->name : "OpenCL 3.0") + '\0', room, value,
                    size);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                      cl_uint* count) {
  if (platform == reinterpret_cast<cl_platform_id>(&broken_platform)) return CL_OUT_OF_HOST_MEMORY;
  if (recorded(platform) == nullptr) return REAL(clGetDeviceIDs)(platform, type, room, devices, count);
  std::vector<cl_device_id> all;
  for (support::RecordedDevice& device : recorded(platform)->devices)
    all.push_back(reinterpret_cast<cl_device_id>(&device));
  return give_handles(all, room, devices, count);
}

cl_int clRetainDevice(cl_device_id device) {
  return recorded(device) != nullptr ? CL_SUCCESS : REAL(clRetainDevice)(device);
}

cl_int clReleaseDevice(cl_device_id device) {
  return recorded(device) != nullptr ? CL_SUCCESS : REAL(clReleaseDevice)(device);
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* user,
                           cl_int* status) {
  if (recorded(devices[0]) == nullptr)
    return REAL(clCreateContext)(properties, count, devices, notify, user, status);
  *status = CL_DEVICE_NOT_AVAILABLE;
  return nullptr;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what,
                                size_t room, void* value, size_t* size) {
  const cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, what, room, value, size);
  if (what == CL_KERNEL_WORK_GROUP_SIZE && value != nullptr && is_compiled_for_small_groups(kernel))
    *static_cast<size_t*>(value) = small_group;
  return status;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void* value, size_t* size) {
  if (const support::RecordedDevice* record = recorded(device)) {
    if (record->answers.contains(what)) return give_bytes(record->answers.at(what), room, value, size);
    device = real_device();
  }
  const cl_int status = REAL(clGetDeviceInfo)(device, what, room, value, size);
  if (what == CL_DEVICE_HOST_UNIFIED_MEMORY && value != nullptr && active != nullptr &&
      active.load()->has_own_memory) {
    *static_cast<cl_bool*>(value) = CL_FALSE;
  }
  if (what == CL_DEVICE_SINGLE_FP_CONFIG && value != nullptr && has_lax_floats())
    *static_cast<cl_device_fp_config*>(value) &= ~(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT | CL_FP_DENORM);
  return status;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* user) {
  const std::string lax_options = std::string(options != nullptr ? options : "") + " -cl-denorms-are-zero";
  if (support::Driver* driver = active; driver != nullptr && driver->awaited_builds > 0) {
    if (++driver->builds_in_progress >= driver->awaited_builds) driver->has_met_awaited_builds = true;
    for (int wait = 0; wait < 2000 && !driver->has_met_awaited_builds; ++wait)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    --driver->builds_in_progress;
  }
  const cl_int status = REAL(clBuildProgram)(program, count, devices,
                                             has_lax_floats() ? lax_options.c_str() : options, notify, user);
  support::Driver* driver = active;
  return driver != nullptr && driver->failing_builds-- > 0 ? CL_BUILD_PROGRAM_FAILURE : status;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info what, size_t room, void* value, size_t* size) {
  const cl_int status = REAL(clGetProgramInfo)(program, what, room, value, size);
  support::Driver* driver = active;
  if (what != CL_PROGRAM_BINARIES || value == nullptr || driver == nullptr || !driver->loses_bitcode)
    return status;
  size_t bytes = 0;
  REAL(clGetProgramInfo)(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, nullptr);
  char* binary = *static_cast<char**>(value);
  if (const size_t place = std::string_view(binary, bytes).find("program.bc"); place < bytes) {
    binary[place] = '_';
    ++driver->binaries_without_bitcode;
  }
  return status;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status) {
  support::Driver* driver = active;
  const auto taken = static_cast<std::int64_t>((flags & CL_MEM_ALLOC_HOST_PTR) != 0 ? 0 : bytes);
  if (driver != nullptr &&
      (driver->memory->free_bytes < taken || (taken > 0 && driver->memory->late_refusals-- > 0))) {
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
  if (is_compiled_for_small_groups(kernel) && local[0] > small_group) return CL_INVALID_WORK_GROUP_SIZE;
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
