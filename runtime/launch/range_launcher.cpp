#include "runtime/launch/range_launcher.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "runtime/launch/launch_plan.hpp"
#include "runtime/launch/launcher.hpp"

namespace tilecl::runtime {

void RangeLauncher::launch(UserKernel& kernel, const Range& range, const Arguments& arguments) {
  const UserKernel::Plan& plan = kernel.plan(range, arguments);
  if (std::ranges::min(range.global) == 0) return;
  if (!std::exchange(kernel.has_run, true)) forget_pace();

  std::vector<cl::Event> waits;
  for (const Arguments::Item& item : arguments.items()) {
    if (item.buffer) queues_.order_after(*item.buffer, Queue::compute, waits);
  }
  if (!waits.empty()) queues_[Queue::compute].enqueueBarrierWithWaitList(&waits);
  // An event would add a good part to the cost of a small launch.
  for (const Arguments::Item& item : arguments.items()) {
    if (item.buffer) item.buffer->used_without_event(Queue::compute);
  }

  if (!plan.is_split) {
    kernel.whole().bind(0, arguments);
    return enqueue(kernel, kernel.whole(), Queue::compute, plan.range);
  }
  try {
    launch_pieces(kernel, plan.range, arguments);
  } catch (...) {
    // The buffers know nothing of the side queue.
    queues_.settle();
    throw;
  }
}

void RangeLauncher::launch_pieces(UserKernel& kernel, const Range& range, const Arguments& arguments) {
  const LaunchPlan pieces(range.groups(), range.group_items(), device_.limits);
  const bool alternates = tuning_[tunables::side_queue] != 0;
  std::vector<cl::Event> start;
  if (alternates) start.push_back(queues_.marker(Queue::compute));
  for (std::uint64_t number = 0; number < pieces.size(); ++number) {
    const GroupBox box = pieces[number];
    Range piece = range;
    Triple origin{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      origin.at(axis) = box.first.at(axis) / window_groups * window_groups;
      piece.offset.at(axis) = box.first.at(axis) % window_groups + 1;
      piece.global.at(axis) = box.count.at(axis) * range.local.at(axis);
    }
    BoundKernel& build = kernel.split(origin);
    build.bind(0, arguments);
    const bool on_side = alternates && number % 2 == 1;
    if (on_side && number == 1) queues_[Queue::side].enqueueBarrierWithWaitList(&start);
    enqueue(kernel, build, on_side ? Queue::side : Queue::compute, piece);
    monitor_.launch_fraction = static_cast<double>(number + 1) / static_cast<double>(pieces.size());
  }
  if (alternates) queues_.join(Queue::side, Queue::compute);
}

void RangeLauncher::replay(const Command& command, const Recording& recording) {
  std::vector<cl::Event> waits;
  for (cl_uint at = 0; at < command.arguments.size(); ++at) {
    const Buffer& buffer = recording.buffer_in(command, at);
    command.kernel->bind(at, buffer ? Arguments::Item(buffer) : command.arguments[at]);
    if (!buffer) continue;
    queues_.order_after(*buffer, Queue::compute, waits);
    buffer->used_without_event(Queue::compute);
  }
  if (!waits.empty()) queues_[Queue::compute].enqueueBarrierWithWaitList(&waits);
  const cl_int status = try_to_enqueue(*command.kernel, command.name, Queue::compute, command.range);
  if (status != CL_SUCCESS) throw cl::Error(status, "clEnqueueNDRangeKernel");
  counters_.kernel_bytes += command.bytes;
}

void RangeLauncher::enqueue(const UserKernel& kernel, const BoundKernel& build, Queue queue,
                            const Range& range) {
  const cl_int status = try_to_enqueue(build, kernel.name(), queue, range);
  if (status != CL_SUCCESS && range.group_items() > kernel.needs().most_items) {
    fail(Blame::request, "{} has too few registers for groups of {} items; the kernel's safe limit is {}",
         device_.name, range.group_items(), kernel.needs().most_items);
  }
  if (status != CL_SUCCESS) throw cl::Error(status, "clEnqueueNDRangeKernel");
}

cl_int RangeLauncher::try_to_enqueue(const BoundKernel& build, std::string_view name, Queue queue,
                                     const Range& range) {
  monitor_.check();
  const auto sizes = [](const Triple& from) { return std::array<std::size_t, 3>{from[0], from[1], from[2]}; };
  cl::Event done;
  const cl_int status = clEnqueueNDRangeKernel(
      queues_[queue](), build.handle()(), range.axes,
      range.offset == Triple{} ? nullptr : sizes(range.offset).data(), sizes(range.global).data(),
      sizes(range.local).data(), 0, nullptr, queues_.trace() != nullptr ? &done() : nullptr);
  if (status != CL_SUCCESS) return status;
  ++counters_.launches;
  queues_.record(queue, name, 0, done);
  bound_backlog(queue, static_cast<double>(range.global[0] * range.global[1] * range.global[2]));
  return status;
}

void RangeLauncher::bound_backlog(Queue queue, double items) {
  using Clock = std::chrono::steady_clock;
  items_since_checkpoint_ += items;
  if (++launches_since_checkpoint_ < most_launches_ahead && items_since_checkpoint_ < allowed_items_) return;

  const cl::Event earlier = std::exchange(checkpoint_, queues_.marker(queue));
  const Clock::time_point start = Clock::now();
  if (earlier() != nullptr) earlier.wait();
  const double waited = std::chrono::duration<double>(Clock::now() - start).count();
  const double wanted = static_cast<double>(device_.limits.launch_ms) / 4e3;
  allowed_items_ = std::min(4 * items_since_checkpoint_, items_before_checkpoint_ * wanted / (waited + 1e-9));
  items_before_checkpoint_ = std::exchange(items_since_checkpoint_, 0);
  launches_since_checkpoint_ = 0;
}

}  // namespace tilecl::runtime
