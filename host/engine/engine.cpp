#include "host/engine/engine.hpp"

#include <algorithm>

#include "host/cluster/ranks.hpp"
#include "host/core/types.hpp"
#include "runtime/base/machine.hpp"

namespace tilecl::detail {

Engine::Engine(Dry dry)
    : lock_(notices_, false),
      progress_({}, monitor_),
      open_compiler_(std::move(dry.open_compiler)),
      dry_warnings_(std::move(dry.on_warning)) {
  if (!dry.has_fp64) narrow_for("the device");
}

Engine::Engine(const ContextOptions& options)
    : notices_(options.on_notice), lock_(notices_, true), progress_(options.on_progress, monitor_) {
  monitor_.should_stop = options.should_stop;
  if (options.trace) monitor_.trace.emplace();
}

Engine::~Engine() = default;

bool Engine::is_shared() const { return ranks_ && ranks_->are_in_step(); }

runtime::Device& Engine::compiler() {
  if (!is_dry()) return *devices_.front();
  try {
    if (!compiler_) compiler_ = open_compiler_();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::machine) throw;
    throw ValueUnknown{};
  }
  return compiler_->compiler();
}

void Engine::before_side_effect() const {
  if (ranks_) ranks_->before_side_effect();
}

void Engine::adopt(std::vector<std::unique_ptr<runtime::Device>> devices) {
  devices_ = std::move(devices);
  for (const auto& device : devices_) {
    if (!device->limits().fp64) narrow_for(device->description().name);
  }
  host_memory_.emplace(std::min(devices_.front()->limits().host_memory, runtime::machine_memory() / 2),
                       monitor_);
  plan_ = plan_memory(devices_);
}

void Engine::join(const std::shared_ptr<Messenger>& messenger, double rate, bool is_gpu) {
  std::vector<double> rates;
  bool has_gpu = false;
  for (const Message& message : messenger->gather(message_of(std::array{rate, is_gpu ? 1.0 : 0.0}))) {
    rates.push_back(items_in<double>(message)[0]);
    has_gpu = has_gpu || items_in<double>(message)[1] > 0;
  }
  plan_ = for_cluster(plan_, std::ssize(rates), has_gpu);
  ranks_ = std::make_unique<Ranks>(monitor_, messenger, rates);
  // A rank that is busy with kernels or files stops too, and its guard then names the cause.
  monitor_.should_stop = [messenger, given = std::move(monitor_.should_stop)] {
    return messenger->has_lost_contact() || (given && given());
  };
}

void Engine::check_capacity(std::int64_t items, DType dtype) {
  const std::int64_t bytes = items * item_bytes(dtype);
  if (is_dry() || bytes <= plan_.memory_bytes) return;
  std::int64_t off_devices = bytes / (ranks_ ? ranks_->messenger().place().size : 1);
  for (const auto& device : devices_) off_devices -= static_cast<std::int64_t>(device->limits().memory);
  if (off_devices <= 0) return;
  const std::string subject =
      fmt::format("storing {} items of {}, which memory cannot hold,", items, name_of(dtype));
  locked([&] { host_memory_->check_capacity(off_devices, subject); });
}

runtime::Counters Engine::counters() const {
  runtime::Counters total;
  for (const auto& device : devices_) {
    const runtime::Counters& own = device->counters();
    total.launches += own.launches;
    total.builds += own.builds;
    total.build_seconds += own.build_seconds;
    total.kernel_bytes += own.kernel_bytes;
    total.uploaded_bytes += own.uploaded_bytes;
    total.downloaded_bytes += own.downloaded_bytes;
    total.peak_bytes += own.peak_bytes;
  }
  return total;
}

void Engine::finish() {
  locked([&] {
    for (const auto& device : devices_) device->finish();
    monitor_.launches.clear();
  });
}

void Engine::narrow_for(const std::string& device) {
  precision_ = Precision(device, [this](const std::string& text) { notice(text); });
}

void Engine::notice(const std::string& text) {
  const ContextLock::Scope scope(lock_);
  notices_.add_once(text);
}

void Engine::compiler_warning(const std::string& text) {
  if (!is_dry()) return notice(text);
  dry_warnings_.add_once(text);
  dry_warnings_.deliver(dry_warnings_.take());
}

void Engine::blame_launches(const Error& error) const {
  constexpr std::string_view blame = ". A kernel of yours may have caused it: ";
  const std::string_view message = error.what();
  if (error.kind() != ErrorKind::machine || *monitor_.launches.text() == '\0' ||
      message.find("OpenCL driver's") == std::string_view::npos ||
      message.find(blame) != std::string_view::npos)
    return;
  const runtime::Device& device = *devices_.front();
  const char* advice = !device.description().is_guarded ? "; --guard tells which"
                       : device.unchecked_launches() > 1
                           ? "; with TILECL_TUNING=guard_launches=1, --guard tells which"
                           : "";
  throw Error(error.kind(), fmt::format("{}{}{}{}", message, blame, monitor_.launches.text(), advice));
}

void Engine::warn(const std::string& text) {
  const ContextLock::Scope scope(lock_);
  notices_.add(text);
}

}  // namespace tilecl::detail
