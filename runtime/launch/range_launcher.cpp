#include "runtime/launch/range_launcher.hpp"

#include <algorithm>
#include <boost/scope_exit.hpp>
#include <chrono>
#include <utility>

#include "runtime/launch/launch_plan.hpp"
#include "runtime/launch/launcher.hpp"

namespace tilecl::runtime {

void RangeLauncher::launch(UserKernel& kernel, const Range& range, const Arguments& arguments) {
  const UserKernel::Plan& plan = kernel.plan(range, arguments);
  if (std::ranges::min(range.global) == 0) return;
  if (!std::exchange(kernel.has_run, true)) forget_pace();
  const std::optional<Arguments> converted = with_images(arguments.items());
  launch_bound(kernel, plan, converted ? *converted : arguments);
  if (converted) drop_foreign_images(arguments.items());
}

std::optional<Arguments> RangeLauncher::with_images(const std::vector<Arguments::Item>& items) {
  bool has_images = false;
  for (const Arguments::Item& item : items) {
    has_images = has_images || item.image != nullptr;
    if (item.buffer && item.image == nullptr) images_.before_writing(*item.buffer);
  }
  if (!has_images) return std::nullopt;
  Arguments converted;
  for (const Arguments::Item& item : items)
    converted.add(item.image != nullptr ? images_.as_image(*item.buffer, *item.image) : item);
  return converted;
}

void RangeLauncher::drop_foreign_images(const std::vector<Arguments::Item>& items) {
  for (const Arguments::Item& item : items) {
    if (item.buffer && item.buffer->is_foreign) images_.before_writing(*item.buffer);
  }
}

void RangeLauncher::launch_bound(UserKernel& kernel, const UserKernel::Plan& plan,
                                 const Arguments& arguments) {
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
    const SplitPiece piece = split_piece(range, pieces[number]);
    BoundKernel& build = kernel.split(piece.form);
    build.bind(0, arguments);
    const bool on_side = alternates && number % 2 == 1;
    if (on_side && number == 1) queues_[Queue::side].enqueueBarrierWithWaitList(&start);
    enqueue(kernel, build, on_side ? Queue::side : Queue::compute, piece.range);
    monitor_.launch_fraction = static_cast<double>(number + 1) / static_cast<double>(pieces.size());
  }
  if (alternates) queues_.join(Queue::side, Queue::compute);
}

void RangeLauncher::replay(const Command& command, const Recording& recording) {
  BOOST_SCOPE_EXIT_ALL(&) { replayed_.clear(); };
  replayed_ = command.arguments;
  for (std::size_t at = 0; at < replayed_.size(); ++at)
    replayed_[at].buffer = recording.buffer_in(command, at);
  const std::optional<Arguments> converted = with_images(replayed_);
  const std::vector<Arguments::Item>& items = converted ? converted->items() : replayed_;
  std::vector<cl::Event> waits;
  for (cl_uint at = 0; at < items.size(); ++at) {
    const Buffer& buffer = items[at].buffer;
    command.kernel->bind(at, items[at]);
    if (!buffer) continue;
    queues_.order_after(*buffer, Queue::compute, waits);
    buffer->used_without_event(Queue::compute);
  }
  if (!waits.empty()) queues_[Queue::compute].enqueueBarrierWithWaitList(&waits);
  const cl_int status = try_to_enqueue(*command.kernel, command.name, Queue::compute, command.range);
  if (status != CL_SUCCESS) throw cl::Error(status, "clEnqueueNDRangeKernel");
  if (converted) drop_foreign_images(replayed_);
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
