#include "runtime/device.hpp"

#include <boost/scope_exit.hpp>
#include <thread>

#include "runtime/device/process.hpp"
#include "runtime/device/quirks.hpp"
#include "runtime/launch/guard.hpp"
#include "runtime/launch/launcher.hpp"
#include "runtime/launch/range_launcher.hpp"
#include "runtime/launch/waiting_launches.hpp"
#include "runtime/memory/images.hpp"
#include "runtime/memory/pool.hpp"
#include "runtime/memory/readback_ring.hpp"
#include "runtime/memory/transfers.hpp"
#include "runtime/program/programs.hpp"

namespace tilecl::runtime {
namespace {

std::size_t build_threads_of(const Description& device, const Tuning& tuning) {
  // The program may enqueue on its own queue at any time.
  if (device.adopted_queue != nullptr) return 1;
  if (tuning[tunables::build_threads] > 0) return tuning[tunables::build_threads];
  return builds_side_by_side(device) ? std::clamp(std::thread::hardware_concurrency(), 1U, 8U) : 1;
}

}  // namespace

struct Device::Parts {
  Parts(const Description& device, const Tuning& tuning, Counters& counters, Monitor& monitor)
      : queues(device, monitor.trace ? &*monitor.trace : nullptr),
        pool(queues, device, counters),
        images(queues, device, pool, counters),
        programs(queues, device, counters),
        launcher(queues, device, counters, monitor),
        range_launcher(queues, images, device, tuning, counters, monitor),
        transfers(queues, device, tuning, monitor),
        readback_ring(queues, device.limits),
        awaited(queues, device.adopted_queue != nullptr) {}

  /// For all but users' kernels. These may write the padding after an array, which is a guarded one's margin.
  void before_writing(Block& block) {
    images.before_writing(block);
    block.guarded_bytes.reset();
  }

  Queues queues;
  Pool pool;
  Images images;
  Programs programs;
  Launcher launcher;
  RangeLauncher range_launcher;
  Transfers transfers;
  ReadbackRing readback_ring;
  WaitingLaunches waiting;
  std::optional<Guard> guard;
  AwaitedAtExit awaited;
};

Device::Device(Description description, Tuning tuning, Monitor& monitor)
    : description_(std::move(description)),
      tuning_(std::move(tuning)),
      parts_(std::make_unique<Parts>(description_, tuning_, counters_, monitor)),
      build_threads_(build_threads_of(description_, tuning_)) {}

Device::~Device() { parts_->queues.settle(); }

void Device::before_allocating(std::size_t bytes) const {
  if (parts_->pool.held_bytes() + bytes > limits().memory / 2) enqueue_waiting_launches();
}

Buffer Device::allocate(std::size_t bytes) {
  before_allocating(bytes);
  Buffer buffer = parts_->pool.allocate(bytes);
  if (const auto recording = recording_.lock()) recording->add_allocation(buffer);
  return buffer;
}

Buffer Device::borrow(const std::shared_ptr<const std::byte>& memory, std::size_t bytes) {
  spoil_recording();
  before_allocating(bytes);
  return parts_->pool.borrow(memory, bytes);
}

Evictables& Device::evictables() { return parts_->pool.evictables(); }

std::unique_ptr<Transfer> Device::upload(const Buffer& buffer, std::uint64_t at, std::uint64_t bytes,
                                         Fill fill) {
  spoil_recording();
  if (parts_->waiting.use(buffer)) enqueue_waiting_launches();
  parts_->before_writing(*buffer);
  counters_.uploaded_bytes += bytes;
  return parts_->transfers.upload(*buffer, at, bytes, std::move(fill));
}

std::unique_ptr<Transfer> Device::download(const Buffer& buffer, std::uint64_t at, std::uint64_t bytes,
                                           Sink sink, Awaited awaited) {
  spoil_recording();
  if (parts_->waiting.use(buffer)) enqueue_waiting_launches();
  parts_->images.before_reading(*buffer);
  counters_.downloaded_bytes += bytes;
  return parts_->transfers.download(*buffer, at, bytes, std::move(sink), awaited);
}

std::shared_ptr<Readback> Device::read_later(const Buffer& buffer, std::size_t bytes) {
  spoil_recording();
  if (parts_->waiting.use(buffer)) enqueue_waiting_launches();
  parts_->images.before_reading(*buffer);
  counters_.downloaded_bytes += bytes;
  return parts_->readback_ring.read(*buffer, bytes);
}

void Device::clear(const Buffer& buffer, std::uint64_t bytes) {
  enqueue_waiting_launches();
  parts_->before_writing(*buffer);
  const Queues& queues = parts_->queues;
  std::vector<cl::Event> waits;
  queues.order_after(*buffer, Queue::compute, waits);
  queues[Queue::compute].enqueueFillBuffer(buffer->memory, cl_uint{0}, 0, bytes, &waits);
  buffer->used_without_event(Queue::compute);
  if (const auto recording = recording_.lock())
    recording->add({.kind = Command::Kind::clear, .arguments = {buffer}, .bytes = bytes});
}

void Device::copy(const Buffer& from, std::uint64_t from_at, const Buffer& to, std::uint64_t to_at,
                  std::uint64_t bytes) {
  enqueue_waiting_launches();
  parts_->images.before_reading(*from);
  parts_->before_writing(*to);
  const Queues& queues = parts_->queues;
  std::vector<cl::Event> waits;
  queues.order_after(*from, Queue::compute, waits);
  queues.order_after(*to, Queue::compute, waits);
  cl::Event done;
  queues[Queue::compute].enqueueCopyBuffer(from->memory, to->memory, from_at, to_at, bytes, &waits, &done);
  from->used(Queue::compute, done);
  to->used(Queue::compute, done);
  queues.record(Queue::compute, "copy", 2 * bytes, done);
  counters_.kernel_bytes += 2 * bytes;
  if (const auto recording = recording_.lock())
    recording->add({.kind = Command::Kind::copy,
                    .arguments = {from, to},
                    .bytes = bytes,
                    .from_at = from_at,
                    .to_at = to_at});
}

Kernel& Device::kernel(const std::string& key, const std::function<KernelSource()>& generate) {
  return parts_->programs.kernel(key, generate, plans_ > 0 ? build_threads_ : 1);
}

void Device::end_building_ahead() noexcept {
  if (--plans_ == 0) parts_->programs.await_builds();
}

void Device::enqueue_waiting_launches() const {
  parts_->waiting.drain([this](Kernel& kernel, const Grid& grid, const Arguments& arguments) {
    launch_now(kernel, grid, arguments);
  });
}

void Device::launch(Kernel& kernel, const Grid& grid, const Arguments& arguments) {
  const auto is_copied = [](const Arguments::Item& item) { return item.long_value == nullptr; };
  if ((!kernel.is_complete() || !parts_->waiting.empty()) && plans_ > 0 &&
      std::ranges::all_of(arguments.items(), is_copied) && parts_->launcher.is_one_enqueue(kernel, grid))
    return parts_->waiting.add(kernel, grid, arguments);
  enqueue_waiting_launches();
  launch_now(kernel, grid, arguments);
}

void Device::launch_now(Kernel& kernel, const Grid& grid, const Arguments& arguments) const {
  parts_->programs.complete(kernel);
  for (const Arguments::Item& item : arguments.items()) {
    if (item.buffer) parts_->before_writing(*item.buffer);
  }
  const std::uint64_t launches = counters_.launches;
  parts_->launcher.launch(grid.on_side_queue ? Queue::side : Queue::compute, kernel, grid, arguments);
  const auto recording = recording_.lock();
  if (!recording) return;
  if (grid.on_side_queue || counters_.launches != launches + 1) return recording->spoil();
  recording->add({Command::Kind::launch, (Arguments{Uint(0)} + arguments).items(), &kernel.bound, kernel.name,
                  Range{1, {grid.groups * grid.group_size, 1, 1}, {grid.group_size, 1, 1}}, grid.bytes});
}

const Signatures& Device::signatures(const UserSource& source) {
  return parts_->programs.user_program(source).signatures;
}

std::shared_ptr<UserKernel> Device::user_kernel(const UserSource& source, const std::string& name) {
  return make_driver_object<UserKernel>(parts_->programs, description_, source, name);
}

void Device::launch(UserKernel& kernel, const Range& range, const Arguments& arguments, std::uint64_t bytes) {
  enqueue_waiting_launches();
  // A driver may compile again for each new shape of a range.
  if (!kernel.has_run_over(range)) check_compiler_exists();
  const std::uint64_t launches = counters_.launches;
  parts_->range_launcher.launch(kernel, range, arguments);
  counters_.kernel_bytes += bytes;
  const auto recording = recording_.lock();
  if (!recording) return;
  const UserKernel::Plan& plan = kernel.plan(range, arguments);
  if (plan.is_split || counters_.launches != launches + 1) return recording->spoil();
  recording->add(
      {Command::Kind::launch, arguments.items(), &kernel.whole(), kernel.name(), plan.range, bytes});
}

const std::vector<std::string>& Device::warnings(const UserSource& source) {
  return parts_->programs.user_program(source).warnings;
}

const ImageUse* Device::image_use(const ImageUse& use) { return parts_->images.admit(use); }

Arguments::Item Device::sampler(const SamplerForm& form) {
  const std::array handle{parts_->images.sampler(form)};
  return {std::as_bytes(std::span(handle))};
}

void Device::watch(std::vector<GuardedArray> arrays, const std::function<void()>& launch) {
  spoil_recording();
  enqueue_waiting_launches();
  if (!parts_->guard) parts_->guard.emplace(parts_->queues, parts_->programs);
  parts_->guard->fill_margins(arrays);
  launch();
  parts_->guard->check_margins(std::move(arrays));
}

std::int64_t Device::unchecked_launches() const {
  return parts_->guard ? parts_->guard->unchecked_launches() : 0;
}

std::optional<StrayWrite> Device::first_stray_write() { return parts_->guard.value().first_stray_write(); }

NativeHandles Device::handles() const {
  enqueue_waiting_launches();
  const Queues& queues = parts_->queues;
  return {queues.device()(), queues.context()(), queues[Queue::compute]()};
}

void Device::launch(const LibraryWork& work) {
  spoil_recording();
  enqueue_waiting_launches();
  for (const Buffer& buffer : work.buffers) parts_->before_writing(*buffer);
  parts_->launcher.launch(work);
}

void* Device::native_program(const std::string& source) {
  try {
    cl::Program program = parts_->programs.built(source, "-w", "a library's kernel");
    return std::exchange(program(), nullptr);
  } catch (const Error& error) {
    throw LibraryError(error.what());
  }
}

bool Device::passes(const std::string& key, const std::function<bool()>& check) {
  // A check may count on a build failing at the call.
  const std::size_t threads = std::exchange(build_threads_, 1);
  BOOST_SCOPE_EXIT_ALL(&) { build_threads_ = threads; };
  try {
    return parts_->programs.verdict(key, check);
  } catch (const LibraryError&) {
    return false;
  }
}

void Device::spoil_recording() {
  if (const auto recording = std::exchange(recording_, {}).lock()) recording->spoil();
}

void Device::record(const std::shared_ptr<Recording>& recording) {
  enqueue_waiting_launches();
  spoil_recording();
  recording_ = recording;
  parts_->range_launcher.forget_pace();
}

void Device::stop_recording(const Recording& recording) {
  if (recording_.lock().get() == &recording) recording_.reset();
}

void Device::replay(Recording& recording, std::int64_t passes) {
  enqueue_waiting_launches();
  spoil_recording();
  for (; passes > 0; --passes) {
    recording.advance();
    for (const Command& command : recording.commands()) {
      const auto buffer = [&](std::size_t at) { return recording.buffer_in(command, at); };
      if (command.kind == Command::Kind::launch) {
        parts_->range_launcher.replay(command, recording);
      } else if (command.kind == Command::Kind::copy) {
        copy(buffer(0), command.from_at, buffer(1), command.to_at, command.bytes);
      } else {
        clear(buffer(0), command.bytes);
      }
    }
  }
}

void Device::flush() { parts_->queues[Queue::compute].flush(); }

void Device::finish() {
  enqueue_waiting_launches();
  parts_->queues.finish();
}

}  // namespace tilecl::runtime
