#include "runtime/launch/libraries.hpp"

#include "runtime/device/queues.hpp"

namespace tilecl::runtime {

void* native_handle(const Buffer& buffer) { return buffer->memory(); }

std::unique_lock<std::recursive_mutex> lock_libraries() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

void check_status(const char* library, int status) {
  if (status != CL_SUCCESS) throw LibraryError(describe(cl::Error(status, library)));
}

}  // namespace tilecl::runtime
