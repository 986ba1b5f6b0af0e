#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/base/error.hpp"
#include "runtime/device/buffer.hpp"

// What the adapters of other OpenCL libraries need from the runtime.

namespace tilecl::runtime {

/// A device's cl_device_id, its cl_context, and the cl_command_queue that computes.
struct NativeHandles {
  void* device;
  void* context;
  void* queue;
};

/// Its cl_mem.
void* native_handle(const Buffer& buffer);

/// Commands that a library puts on the compute queue.
struct LibraryWork {
  std::string name;  ///< Work of one name has one speed.
  std::vector<Buffer> buffers;
  std::int64_t parts = 1;  ///< It may be cut between these, which must not change its result.
  double cost = 1;         ///< As for a Grid.
  std::int64_t bytes = 0;
  std::function<void(std::int64_t first, std::int64_t count)> enqueue;
};

/// What an adapter keeps for one device. It is destroyed while the device's memory and queues still work.
class Attachment {
 public:
  virtual ~Attachment() = default;
};

/// The libraries have process-wide state, and crash when two threads set it up. Take it after the context's
/// lock.
std::unique_lock<std::recursive_mutex> lock_libraries();

class LibraryError : public Error {
 public:
  explicit LibraryError(const std::string& message) : Error(Blame::machine, message) {}
};

/// Throws a LibraryError for any status but 0, and names it if it is OpenCL's.
void check_status(const char* library, int status);

}  // namespace tilecl::runtime
