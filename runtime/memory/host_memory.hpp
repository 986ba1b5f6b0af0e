#pragma once

#include <atomic>
#include <memory>
#include <string_view>

#include "runtime/base/thread_pool.hpp"
#include "runtime/memory/store.hpp"

namespace tilecl::runtime {

class SpillFile;

/// Room for chunks off the devices: memory up to a budget, and a spill file for the rest.
class HostMemory {
 public:
  HostMemory(std::uint64_t budget, const Monitor& monitor);

  /// Any thread may call it. The store gives its room back when it is destroyed, which may happen on any
  /// thread and at any time.
  std::shared_ptr<WritableStore> allocate(std::size_t bytes);
  /// Fails if memory and the spill file's disk together are too small. `subject` is what would fill them.
  void check_capacity(std::uint64_t bytes, std::string_view subject);

  // Both use several threads.
  void fill(WritableStore& store, std::uint64_t bytes, const Fill& source);
  void read(const Store& store, std::uint64_t at, std::uint64_t bytes, const Sink& sink);

  std::uint64_t spilled_bytes() const { return spilled_bytes_; }

 private:
  std::uint64_t budget_;
  std::shared_ptr<std::atomic<std::uint64_t>> used_ = std::make_shared<std::atomic<std::uint64_t>>(0);
  std::mutex mutex_;
  std::shared_ptr<SpillFile> spill_;
  std::atomic<std::uint64_t> spilled_bytes_ = 0;
  ThreadPool threads_;
};

}  // namespace tilecl::runtime
