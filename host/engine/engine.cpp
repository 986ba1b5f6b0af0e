#include "host/engine/engine.hpp"

#include <algorithm>
#include <numeric>

#include "host/cluster/common_limits.hpp"
#include "host/cluster/ranks.hpp"
#include "host/codegen/device_checks.hpp"
#include "host/core/types.hpp"
#include "host/engine/round_robin.hpp"
#include "host/graph/node.hpp"
#include "runtime/base/arithmetic.hpp"
#include "runtime/base/machine.hpp"
#include "runtime/base/text.hpp"
#include "runtime/device/choice.hpp"
#include "runtime/device/diagnosis.hpp"
#include "runtime/device/discovery.hpp"
#include "runtime/device/process.hpp"
#include "runtime/program/stored_tuning.hpp"

namespace tilecl::detail {
namespace {

constexpr std::int64_t shared_tile_items = std::int64_t{1} << 25;

}  // namespace

runtime::Description limited(runtime::Description device, const ContextOptions& options) {
  device.limits =
      runtime::lowered(device.limits, runtime::environment("TILECL_LIMITS") + "," + options.limits);
  return device;
}

Engine::Engine(Dry /*tag*/, const ContextOptions& options)
    : most_chunk_items_(most_tile_items),
      budget_(tile_budget_for(runtime::unlimited, runtime::unlimited)),
      progress_({}, monitor_),
      compiler_options_{options.device, options.limits} {
  if (!guarded([&] { return limited({}, options).limits.fp64; })) lacks_fp64_ = "the device";
}

Engine::Engine(const ContextOptions& options, void* queue)
    : on_notice_(options.on_notice), progress_(options.on_progress, monitor_) {
  guarded(runtime::start_using_drivers);
  if (options.trace) monitor_.trace.emplace();
  const std::shared_ptr<Messenger> messenger =
      options.cluster && options.cluster->size() > 1 ? Handles::messenger(*options.cluster) : nullptr;
  const auto open = [&] {
    open_devices(queue != nullptr ? std::vector{runtime::describe_queue(queue, options.trace)}
                                  : chosen_devices(options, messenger.get()),
                 options, messenger.get());
    plan_memory();
    if (messenger) join(messenger);
  };
  locked([&] { messenger ? messenger->guard(open) : open(); });
}

Engine::~Engine() = default;

bool Engine::is_shared() const { return ranks_ && ranks_->are_in_step(); }

const std::shared_ptr<Engine>& Engine::compiler() {
  try {
    if (!compiler_) compiler_ = runtime::make_driver_object<Engine>(compiler_options_);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::machine) throw;
    throw ValueUnknown{};
  }
  return compiler_;
}

void Engine::before_common_change() const {
  if (ranks_ && ranks_->forbids_common_writes) throw Ranks::CommonWrite{};
}

std::vector<runtime::Description> Engine::chosen_devices(const ContextOptions& options,
                                                         Messenger* messenger) {
  runtime::Discovery found = runtime::discover();
  for (const std::string& problem : found.problems) notice(problem);
  const std::string choice = options.device.empty() ? runtime::environment("TILECL_DEVICE") : options.device;
  std::vector<runtime::Description> chosen = runtime::choose_working(
      found.devices, choice, messenger != nullptr ? messenger->place().rank_on_host : 0, driver_defect,
      [&](const std::string& text) { notice(text); });
  if (choice.empty() && chosen.front().type != runtime::DeviceType::gpu) {
    for (const runtime::Diagnosis& diagnosis : runtime::diagnose(found.devices)) {
      if (diagnosis.has_card) notice("computing on the CPU, as " + diagnosis.text);
    }
  }
  return chosen;
}

void Engine::open_devices(std::vector<runtime::Description> chosen, const ContextOptions& options,
                          Messenger* messenger) {
  for (runtime::Description& device : chosen) device = limited(device, options);
  if (messenger != nullptr) agree_on_limits(*messenger, chosen);
  std::vector<std::string> problems;
  std::vector<std::string> ignored;
  for (const runtime::Description& device : chosen) {
    if (!device.limits.fp64) lacks_fp64_ = device.name;
    const std::string setting = fmt::format("{},{},{}", runtime::stored_tuning(device, problems),
                                            runtime::environment("TILECL_TUNING"), options.tuning);
    devices_.push_back(
        std::make_unique<runtime::Device>(device, runtime::tuning_for(device, setting, ignored), monitor_));
    check_compiler(*devices_.back());
  }
  for (const std::string& problem : problems) notice(problem);
  for (const std::string& item : ignored)
    notice(fmt::format("the tuning '{}' is unknown or out of range, and ignored", item));
}

void Engine::plan_memory() {
  const auto rate = [](const auto& device) {
    return rate_of(device->description(), device->tuning(), false);
  };
  const double best_rate = rate(*std::ranges::max_element(devices_, {}, rate));
  std::uint64_t alloc = runtime::unlimited;
  std::uint64_t memory = runtime::unlimited;
  int peers = 0;
  for (const auto& device : devices_) {
    alloc = std::min(alloc, device->limits().alloc);
    memory = std::min(memory, device->limits().memory);
    if (8 * rate(device) < best_rate) continue;
    ++peers;
    resident_bytes_ += static_cast<std::int64_t>(device->limits().memory);
  }
  host_memory_.emplace(std::min(devices_.front()->limits().host_memory, runtime::machine_memory() / 2),
                       monitor_);

  memory_bytes_ = static_cast<std::int64_t>(memory);
  budget_ = tile_budget_for(alloc, memory);
  most_chunk_items_ = most_tile_items;
  if (devices_.size() == 1) return;
  // Chunks of the same number have the same owner, so they should hold the same items whatever their type.
  // Devices of like speed also need tiles small enough to go round.

  if (peers > 1) budget_.items = shared_tile_items;
  most_chunk_items_ = std::min(budget_.items, budget_.buffer_bytes / 8);
}

// As for several devices, but a CPU's tiles are smaller, so that a moderate array already goes round many
// ranks.
void Engine::join(const std::shared_ptr<Messenger>& messenger) {
  const std::vector<double> own = rates_of(devices_, false);
  const bool is_gpu = devices_.front()->description().type == runtime::DeviceType::gpu;
  std::vector<double> rates;
  bool has_gpu = false;
  for (const Message& message :
       messenger->gather(message_of(std::array{std::reduce(own.begin(), own.end()), is_gpu ? 1.0 : 0.0}))) {
    rates.push_back(items_in<double>(message)[0]);
    has_gpu = has_gpu || items_in<double>(message)[1] > 0;
  }
  budget_.items = has_gpu ? shared_tile_items : shared_tile_items / 8;
  most_chunk_items_ = std::min(budget_.items, budget_.buffer_bytes / 8);
  resident_bytes_ = memory_bytes_ * std::ssize(rates);
  ranks_ = std::make_unique<Ranks>(*this, messenger, std::move(rates));
}

std::int64_t Engine::chunk_items(DType dtype) const {
  return std::min(chunk_bytes() / item_bytes(dtype), most_chunk_items_);
}

void Engine::check_capacity(std::int64_t items, DType dtype) {
  const std::int64_t bytes = items * item_bytes(dtype);
  if (is_dry() || bytes <= memory_bytes_) return;
  std::int64_t off_devices = bytes / (ranks_ ? ranks_->messenger().place().size : 1);
  for (const auto& device : devices_) off_devices -= static_cast<std::int64_t>(device->limits().memory);
  if (off_devices <= 0) return;
  const std::string subject =
      fmt::format("storing {} items of {}, which memory cannot hold,", items, name_of(dtype));
  locked([&] { host_memory_->check_capacity(off_devices, subject); });
}

DType Engine::by_default(DType dtype) {
  if (has_fp64() || !needs_fp64(dtype)) return dtype;
  notice(
      fmt::format("{} has no fp64, so results that would be float64 by default are float32, "
                  "which holds whole numbers only up to 2**24",
                  lacks_fp64_));
  return dtype == DType::float64 ? DType::float32 : DType::complex64;
}

DType Engine::required(DType dtype, std::string_view subject) const {
  if (has_fp64() || !needs_fp64(dtype)) return dtype;
  refuse(
      "{}: {} needs fp64, which {} lacks or has turned off; ask for the dtype {} (for a file, as \"dtype\" "
      "on a job's input), or choose another device",
      subject, name_of(dtype), lacks_fp64_, dtype == DType::float64 ? "float32" : "complex64");
}

void Engine::notice(const std::string& text) {
  const Scope scope(*this);
  post_notice(text);
}

void Engine::post_notice(const std::string& text) {
  const std::lock_guard lock(notices_mutex_);
  if (on_notice_ && noticed_.insert(text).second) undelivered_.push_back(text);
}

void Engine::warn(const std::string& text) {
  const Scope scope(*this);
  const std::lock_guard lock(notices_mutex_);
  if (on_notice_) undelivered_.push_back(text);
}

void Engine::unlocked(const std::function<void()>& work) {
  const std::thread::id thread = std::this_thread::get_id();
  const Suspended pass{pinned_device_, on_kernel_write};
  auto outer = suspended_.extract(thread);
  suspended_[thread] = pass;
  const int depth = depth_;
  for (int level = 0; level < depth; ++level) leave();
  std::exception_ptr failure;
  try {
    work();
    runtime::check_not_forked();
  } catch (...) {
    failure = std::current_exception();
  }
  for (int level = 0; level < depth; ++level) enter();
  suspended_.erase(thread);
  suspended_.insert(std::move(outer));
  if (failure) std::rethrow_exception(failure);
}

void Engine::enter() {
  mutex_.lock();
  if (++depth_ > 1 || suspended_.empty()) return;
  if (const auto own = suspended_.find(std::this_thread::get_id()); own != suspended_.end()) {
    pinned_device_ = own->second.pinned_device;
    on_kernel_write = own->second.on_kernel_write;
  }
}

void Engine::leave() {
  std::vector<std::string> notices;
  if (--depth_ == 0) {
    const std::lock_guard lock(notices_mutex_);
    notices.swap(undelivered_);
  }
  if (depth_ == 0 && !suspended_.empty()) {
    pinned_device_.reset();
    on_kernel_write = nullptr;
  }
  mutex_.unlock();
  for (const std::string& text : notices) {
    try {
      on_notice_(text);
    } catch (...) {
      // The work is done or already failing; a listener cannot change that.
    }
  }
}

Engine::Scope::Scope(Engine& engine) : engine_(engine) {
  // The lock may belong to a thread that did not follow the fork.
  if (!engine_.is_dry()) guarded(runtime::check_not_forked);
  engine_.enter();
}

Engine::Scope::~Scope() {
  if (!engine_.is_dry()) runtime::await_work_at_exit();
  engine_.leave();
}

}  // namespace tilecl::detail
