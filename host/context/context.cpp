#include <algorithm>
#include <numeric>
#include <tilecl/context.hpp>

#include "host/codegen/device_checks.hpp"
#include "host/context/opening.hpp"
#include "host/driver/communicator.hpp"
#include "host/engine/engine.hpp"
#include "host/graph/evaluate.hpp"
#include "runtime/base/file.hpp"
#include "runtime/base/text.hpp"
#include "runtime/device/choice.hpp"
#include "runtime/device/diagnosis.hpp"
#include "runtime/device/discovery.hpp"
#include "runtime/device/process.hpp"

namespace tilecl {
namespace {

DeviceInfo info_of(const runtime::Description& device) {
  using runtime::DeviceType;
  return {.index = device.index,
          .name = device.name,
          .vendor = device.vendor_name,
          .platform = device.platform,
          .driver = device.driver,
          .type = device.type == DeviceType::gpu   ? "gpu"
                  : device.type == DeviceType::cpu ? "cpu"
                                                   : "other",
          .compute_units = device.compute_units,
          .memory_bytes = device.limits.memory,
          .alloc_bytes = device.limits.alloc,
          .local_bytes = device.limits.local,
          .max_group = device.limits.group,
          .fp64 = device.limits.fp64};
}

}  // namespace

std::string_view version() { return TILECL_VERSION; }

std::vector<DeviceInfo> devices(const ContextOptions& options) {
  return detail::guarded([&] {
    runtime::start_using_drivers();
    runtime::Discovery found = runtime::discover();
    const auto notify = [&](const std::string& text) {
      if (options.on_notice) options.on_notice(text);
    };
    for (const std::string& problem : found.problems) notify(problem);
    runtime::try_all(found.devices, detail::driver_defect);
    const std::string choice =
        options.device.empty() ? runtime::environment("TILECL_DEVICE") : options.device;
    const std::vector<runtime::Description> usable = runtime::listed(found.devices, choice, notify);
    if (options.on_notice) {
      for (const runtime::Diagnosis& diagnosis : runtime::diagnose(found.devices)) notify(diagnosis.text);
    }
    std::vector<DeviceInfo> result;
    for (const runtime::Description& device : usable) {
      result.push_back(info_of(detail::limited(device, options)));
    }
    return result;
  });
}

Context::Context(const ContextOptions& options) : engine_(detail::open_engine(options)) {}

std::vector<DeviceInfo> Context::devices() const {
  std::vector<DeviceInfo> result;
  for (const auto& device : engine_->devices()) result.push_back(info_of(device->description()));
  return result;
}

Statistics Context::statistics() const {
  return engine_->locked([&] {
    const runtime::Counters counters = engine_->counters();
    Statistics total{.launches = counters.launches,
                     .builds = counters.builds,
                     .uploaded_bytes = counters.uploaded_bytes,
                     .downloaded_bytes = counters.downloaded_bytes,
                     .peak_device_bytes = counters.peak_bytes,
                     .kernel_bytes = counters.kernel_bytes,
                     .build_seconds = counters.build_seconds};
    total.spilled_bytes = engine_->host_memory().spilled_bytes();
    if (const detail::Ranks* ranks = engine_->ranks()) {
      total.sent_bytes = ranks->messenger().sent_bytes();
      total.waited_seconds = ranks->messenger().waited_seconds();
    }
    return total;
  });
}

std::vector<Statistics> Context::statistics_of_ranks() const {
  return engine_->locked([&] {
    std::vector<Statistics> all;
    for (const detail::Message& message :
         from_all_ranks(*engine_, detail::message_of(std::array{statistics()})))
      all.push_back(detail::items_in<Statistics>(message)[0]);
    return all;
  });
}

void Context::finish() const {
  detail::start_pending(*engine_);
  engine_->finish();
}

void Context::cancel() const noexcept { engine_->monitor().cancelled = true; }

void Context::resume() const noexcept { engine_->monitor().cancelled = false; }

std::vector<KernelTimes> Context::kernel_times() const {
  if (!engine_->monitor().trace)
    detail::refuse("kernel_times: the context was made without the option `trace`");
  finish();
  std::vector<KernelTimes> kernels;
  for (auto& [name, seconds] : detail::guarded([&] { return engine_->monitor().trace->compute_seconds(); })) {
    std::ranges::sort(seconds);
    const double median = (seconds[(seconds.size() - 1) / 2] + seconds[seconds.size() / 2]) / 2;
    kernels.push_back(
        {name, seconds.size(), seconds.front(), median, std::reduce(seconds.begin(), seconds.end())});
  }
  std::ranges::stable_sort(kernels, std::greater{}, &KernelTimes::total_seconds);
  return kernels;
}

const char* Context::last_launches() const noexcept { return engine_->monitor().launches.text(); }

void Context::write_trace(const std::filesystem::path& path) const {
  if (!engine_->monitor().trace)
    detail::refuse("write_trace: the context was made without the option `trace`");
  engine_->locked([&] {
    runtime::DraftFile draft(path);
    finish();
    const std::string text = engine_->monitor().trace->json();
    draft.file().write(0, std::as_bytes(std::span(text)));
    draft.publish();
  });
}

}  // namespace tilecl
