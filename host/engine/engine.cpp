#include "host/engine/engine.hpp"

#include <algorithm>
#include <numeric>

#include "host/cluster/ranks.hpp"
#include "host/core/types.hpp"
#include "host/engine/rates.hpp"
#include "runtime/base/machine.hpp"
#include "runtime/device/process.hpp"

namespace tilecl::detail {

Engine::Engine(Dry dry)
    : lacks_fp64_(dry.has_fp64 ? "" : "the device"),
      progress_({}, monitor_),
      open_compiler_(std::move(dry.open_compiler)) {}

Engine::Engine(const ContextOptions& options)
    : notices_(options.on_notice), progress_(options.on_progress, monitor_) {
  if (options.trace) monitor_.trace.emplace();
}

Engine::~Engine() = default;

bool Engine::is_shared() const { return ranks_ && ranks_->are_in_step(); }

const std::shared_ptr<Engine>& Engine::compiler() {
  try {
    if (!compiler_) compiler_ = open_compiler_();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::machine) throw;
    throw ValueUnknown{};
  }
  return compiler_;
}

void Engine::before_common_change() const {
  if (ranks_ && ranks_->forbids_common_writes) throw Ranks::CommonWrite{};
}

void Engine::adopt(std::vector<std::unique_ptr<runtime::Device>> devices) {
  devices_ = std::move(devices);
  for (const auto& device : devices_) {
    if (!device->limits().fp64) lacks_fp64_ = device->description().name;
  }
  host_memory_.emplace(std::min(devices_.front()->limits().host_memory, runtime::machine_memory() / 2),
                       monitor_);
  plan_ = plan_memory(devices_);
}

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
  plan_ = for_cluster(plan_, std::ssize(rates), has_gpu);
  ranks_ = std::make_unique<Ranks>(monitor_, messenger, std::move(rates));
}

std::int64_t Engine::chunk_items(DType dtype) const {
  return std::min(chunk_bytes() / item_bytes(dtype), plan_.most_chunk_items);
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
  notices_.add_once(text);
}

void Engine::warn(const std::string& text) {
  const Scope scope(*this);
  notices_.add(text);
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
  if (--depth_ == 0) notices = notices_.take();
  if (depth_ == 0 && !suspended_.empty()) {
    pinned_device_.reset();
    on_kernel_write = nullptr;
  }
  mutex_.unlock();
  notices_.deliver(notices);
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
