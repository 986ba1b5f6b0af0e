#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <condition_variable>
#include <map>
#include <mutex>
#include <tilecl/opencl.hpp>

#include "convert.hpp"
#include "parts.hpp"

namespace tilecl::python {
namespace {

/// Passes reports from tilecl's threads to one of Python's. Were those to take the GIL themselves, the end of
/// a context could wait for them during the exit, for ever.
class ProgressMailbox {
 public:
  void post(std::int64_t listener, const Progress& report) {
    const std::scoped_lock lock(mutex_);
    latest_[listener] = report;
    has_report_.notify_one();
  }

  std::pair<std::int64_t, Progress> await() {
    std::unique_lock lock(mutex_);
    has_report_.wait(lock, [&] { return !latest_.empty(); });
    auto first = latest_.extract(latest_.begin());
    return {first.key(), std::move(first.mapped())};
  }

 private:
  std::mutex mutex_;
  std::condition_variable has_report_;
  std::map<std::int64_t, Progress> latest_;
};
ProgressMailbox& mailbox = *new ProgressMailbox;

void open_context(ContextHolder* holder, const std::string& device, const std::string& limits,
                  const std::string& tuning, bool trace, std::optional<std::int64_t> listener,
                  std::optional<int> communicator, std::optional<std::uintptr_t> queue, bool guard) {
  ContextOptions options{device, limits, tuning, keep_notice, {}, trace, {}, is_interrupted, guard};
  if (listener) options.on_progress = [=](const Progress& report) { mailbox.post(*listener, report); };
  new (holder) ContextHolder{run([&] {
    if (communicator) options.cluster = Cluster::from_fortran(*communicator);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): PyOpenCL gives its handles as integers.
    return queue ? adopt(reinterpret_cast<cl_command_queue>(*queue), options) : Context(options);
  })};
}

nb::list described(const std::vector<DeviceInfo>& devices) {
  nb::list rows;
  for (const DeviceInfo& info : devices) {
    rows.append(nb::make_tuple(info.index, info.name, info.vendor, info.platform, info.driver, info.type,
                               info.compute_units, info.memory_bytes, info.alloc_bytes, info.local_bytes,
                               info.max_group, info.fp64));
  }
  return rows;
}

nb::tuple statistics_of(const ContextHolder& holder) {
  const Statistics all = run([&] { return holder.context->statistics(); }).take();
  return nb::make_tuple(all.launches, all.builds, all.uploaded_bytes, all.downloaded_bytes,
                        all.peak_device_bytes, all.kernel_bytes, all.spilled_bytes, all.sent_bytes,
                        all.waited_seconds, all.build_seconds);
}

nb::list kernel_times_of(const ContextHolder& holder) {
  nb::list rows;
  for (const KernelTimes& kernel : run([&] { return holder.context->kernel_times(); }).take())
    rows.append(nb::make_tuple(kernel.name, kernel.launches, kernel.least_seconds, kernel.median_seconds,
                               kernel.total_seconds));
  return rows;
}

}  // namespace

void bind_contexts(nb::module_& module) {
  using nb::arg;
  nb::class_<ContextHolder>(module, "Context")
      .def("__init__", open_context, arg("device"), arg("limits"), arg("tuning"), arg("trace"),
           arg("listener").none(), arg("communicator").none(), arg("queue").none(), arg("guard"))
      .def("_devices", [](const ContextHolder& self) { return described(self.context->devices()); })
      .def("_statistics", statistics_of)
      .def("_kernel_times", kernel_times_of)
      .def("_finish", [](const ContextHolder& self) { perform([&] { self.context->finish(); }); })
      .def("_write_trace", [](const ContextHolder& self, const std::filesystem::path& path) {
        perform([&] { self.context->write_trace(path); });
      });
  module.def("version", version);
  module.def("devices",
             [] { return described(run([] { return devices({.on_notice = keep_notice}); }).take()); });
  module.def("await_progress", [] {
    const auto [listener, report] = run([] { return mailbox.await(); }).take();
    return nb::make_tuple(listener, report.task, report.fraction, report.seconds, report.ended);
  });
}

}  // namespace tilecl::python
