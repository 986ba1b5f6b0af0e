#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "runtime/base/counters.hpp"
#include "runtime/base/monitor.hpp"
#include "runtime/device/buffer.hpp"
#include "runtime/device/description.hpp"
#include "runtime/device/image_form.hpp"
#include "runtime/device/tuning.hpp"
#include "runtime/launch/guard_report.hpp"
#include "runtime/launch/libraries.hpp"
#include "runtime/launch/range_plan.hpp"
#include "runtime/memory/readback.hpp"
#include "runtime/program/kernel.hpp"
#include "runtime/program/signature.hpp"

namespace tilecl::runtime {

class Recording;
struct UserSource;

/// An open device. Work is enqueued and the host runs ahead; the uses of a buffer keep their order.
/// One thread at a time may use it, which includes releasing its buffers.
class Device {
 public:
  Device(Description description, Tuning tuning, Monitor& monitor);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  const Description& description() const { return description_; }
  const Limits& limits() const { return description_.limits; }
  const Tuning& tuning() const { return tuning_; }
  const Counters& counters() const { return counters_; }

  Buffer allocate(std::size_t bytes);
  /// For a device that shares the host's memory: a read-only buffer that is that memory, in whole pages.
  Buffer borrow(const std::shared_ptr<const std::byte>& memory, std::size_t bytes);
  Evictables& evictables();

  [[nodiscard]] std::unique_ptr<Transfer> upload(const Buffer& buffer, std::uint64_t at, std::uint64_t bytes,
                                                 Fill fill);
  [[nodiscard]] std::unique_ptr<Transfer> download(const Buffer& buffer, std::uint64_t at,
                                                   std::uint64_t bytes, Sink sink,
                                                   Awaited awaited = Awaited::soon);
  std::shared_ptr<Readback> read_later(const Buffer& buffer, std::size_t bytes);
  /// Sets its first bytes, a multiple of 4, to 0.
  void clear(const Buffer& buffer, std::uint64_t bytes);
  void copy(const Buffer& from, std::uint64_t from_at, const Buffer& to, std::uint64_t to_at,
            std::uint64_t bytes);

  /// `generate` runs only the first time that `key` is seen, so the key has to determine the source.
  Kernel& kernel(const std::string& key, const std::function<KernelSource()>& generate);

  /// Until end_building_ahead(), new kernels are built side by side if the driver gains by that, and their
  /// launches wait on the host. A fault of such a build is raised by a later call, and by each one after it
  /// that needs a launch or its buffers.
  void begin_building_ahead() { ++plans_; }
  /// Waits for the compiler. Launches that still wait precede whatever the device does next.
  void end_building_ahead() noexcept;
  void enqueue_waiting_launches() const;

  /// Runs a built-in kernel over a line of groups, in as many enqueues as the limits need. Its first
  /// parameter, which `arguments` leaves out, is the number of the enqueue's first group. Arguments that do
  /// not match the other parameters are an error.
  void launch(Kernel& kernel, const Grid& grid, const Arguments& arguments);

  const Signatures& signatures(const UserSource& source);
  /// The program has to have that kernel. It must not outlive the device.
  std::shared_ptr<UserKernel> user_kernel(const UserSource& source, const std::string& name);
  /// Runs a range of any size. A launch that the device cannot run is refused before anything is enqueued.
  /// `bytes` is the size of its arrays.
  void launch(UserKernel& kernel, const Range& range, const Arguments& arguments, std::uint64_t bytes = 0);
  /// The compiler's warnings about the source, each on one line.
  const std::vector<std::string>& warnings(const UserSource& source);

  /// For an argument, as long as the device lives. It refuses a format or a size that the device lacks.
  const ImageUse* image_use(const ImageUse& use);
  Arguments::Item sampler(const SamplerForm& form);
  /// On a guarded device, runs `launch`, and has the device check whether it has written beside the arrays.
  /// Foreign buffers have no margins.
  void watch(std::vector<GuardedArray> arrays, const std::function<void()>& launch);
  /// Those whose checks have not been read. Together they may have 2^15 arrays.
  std::int64_t unchecked_launches() const;
  /// Waits for those checks, of which there has to be one.
  std::optional<StrayWrite> first_stray_write();

  NativeHandles handles() const;
  /// Runs a library's commands in the order of their buffers' uses, and within launch_ms if it has parts.
  void launch(const LibraryWork& work);
  /// A built cl_program for a library's source, through the cache. The caller releases it.
  void* native_program(const std::string& source);
  /// The check's verdict on this device and driver, which is cached under the key. One that throws a
  /// LibraryError has failed only for this time.
  bool passes(const std::string& key, const std::function<bool()>& check);
  /// The device's one T, which is made from the device at the first call.
  template <std::derived_from<Attachment> T>
  T& attachment() {
    for (const auto& held : attachments_) {
      if (auto* found = dynamic_cast<T*>(held.get())) return *found;
    }
    return static_cast<T&>(*attachments_.emplace_back(std::make_unique<T>(*this)));
  }

  /// Adds all that it does from now on to the recording, while that lives. One that was open is spoilt.
  void record(const std::shared_ptr<Recording>& recording);
  void stop_recording(const Recording& recording);
  /// Enqueues so many of the passes that follow a closed recording, and advances that.
  void replay(Recording& recording, std::int64_t passes);

  /// Lets the device start on what is enqueued.
  void flush();
  void finish();

 private:
  struct Parts;

  void spoil_recording();
  void launch_now(Kernel& kernel, const Grid& grid, const Arguments& arguments) const;
  /// Waiting launches must not keep the pool from making room.
  void before_allocating(std::size_t bytes) const;

  Description description_;
  Tuning tuning_;
  Counters counters_;
  std::unique_ptr<Parts> parts_;
  std::size_t build_threads_;
  int plans_ = 0;  ///< That are building ahead. One may run within another.
  std::weak_ptr<Recording> recording_;
  std::vector<std::unique_ptr<Attachment>> attachments_;
};

}  // namespace tilecl::runtime
