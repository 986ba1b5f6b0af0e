#include "runtime/launch/launcher.hpp"

#include <algorithm>
#include <chrono>

#include "runtime/base/error.hpp"
#include "runtime/launch/launch_plan.hpp"
#include "runtime/program/programs.hpp"

namespace tilecl::runtime {

namespace {

/// An event would add a good part to the cost of such a launch, and nothing gains by overlapping it.
bool is_small(const Arguments& arguments) {
  constexpr std::size_t most_bytes = 64 << 10;
  return std::ranges::none_of(arguments.items(), [](const Arguments::Item& item) {
    return item.buffer && item.buffer->bytes > most_bytes;
  });
}

}  // namespace

template <class Enqueue>
void Launcher::in_steps(Pace& pace, double cost, std::uint64_t parts, std::uint64_t fewest,
                        std::vector<cl::Event>& waits, Enqueue enqueue) {
  using Clock = std::chrono::steady_clock;
  const double part_cost = cost / static_cast<double>(parts);
  for (std::uint64_t first = 0; first < parts;) {
    monitor_.check();
    const Pacer::Step step = pacer_.next(pace, part_cost, parts - first, fewest);
    Clock::time_point start;
    if (step.wants_timing) {
      if (!waits.empty()) cl::Event::waitForEvents(waits);
      for (const Queue busy : {Queue::compute, Queue::side}) queues_[busy].finish();
      start = Clock::now();
    }
    const cl::Event done = enqueue(first, step.groups);
    if (step.wants_timing) {
      queues_[queue_].finish();
      Pacer::learn(pace, part_cost, step.groups, std::chrono::duration<double>(Clock::now() - start).count());
    }
    bound_backlog(done, step.seconds);
    first += step.groups;
    monitor_.launch_fraction.store(static_cast<double>(first) / static_cast<double>(parts),
                                   std::memory_order_relaxed);
  }
}

void Launcher::launch(Queue queue, Kernel& kernel, const Grid& grid, const Arguments& arguments) {
  arguments.check(kernel.name, kernel.parameters);
  queue_ = queue;
  std::vector<cl::Event> waits;
  for (const Arguments::Item& item : arguments.items()) {
    if (item.buffer) queues_.order_after(*item.buffer, queue, waits);
  }
  kernel.bound.bind(1, arguments);
  // Fewer groups than compute units would take no less time.
  in_steps(kernel.pace, grid.cost, grid.groups, device_.compute_units, waits,
           [&](std::uint64_t first, std::uint64_t groups) {
             return enqueue(kernel, grid, first, groups, arguments, waits);
           });
  counters_.kernel_bytes += grid.bytes;
}

void Launcher::launch(const LibraryWork& work) {
  queue_ = Queue::compute;
  std::vector<cl::Event> waits;
  for (const Buffer& buffer : work.buffers) queues_.order_after(*buffer, queue_, waits);
  if (!waits.empty()) queues_[queue_].enqueueBarrierWithWaitList(&waits);
  // If the library fails halfway, some of its commands still use them.
  for (const Buffer& buffer : work.buffers) buffer->used_without_event(queue_);
  in_steps(library_paces_[work.name], work.cost, work.parts, 1, waits,
           [&](std::uint64_t first, std::uint64_t parts) {
             const cl::Event start = queues_.trace() != nullptr ? queues_.marker(queue_) : cl::Event();
             work.enqueue(static_cast<std::int64_t>(first), static_cast<std::int64_t>(parts));
             cl::Event done = queues_.marker(queue_);
             ++counters_.launches;
             queues_.record(queue_, work.name, work.bytes / work.parts * parts, done, start);
             if (first + parts == static_cast<std::uint64_t>(work.parts)) {
               for (const Buffer& buffer : work.buffers) buffer->used(queue_, done);
             }
             return done;
           });
  counters_.kernel_bytes += work.bytes;
}

bool Launcher::is_one_enqueue(const Kernel& kernel, const Grid& grid) const {
  const double group_cost = grid.cost / static_cast<double>(grid.groups);
  return grid.groups > 0 &&
         pacer_.next(kernel.pace, group_cost, grid.groups, device_.compute_units).groups == grid.groups &&
         LaunchPlan({grid.groups, 1, 1}, grid.group_size, device_.limits).size() == 1;
}

cl::Event Launcher::enqueue(Kernel& kernel, const Grid& grid, std::uint64_t first, std::uint64_t groups,
                            const Arguments& arguments, std::vector<cl::Event>& waits) {
  const LaunchPlan plan({groups, 1, 1}, grid.group_size, device_.limits);
  const bool has_event = queues_.trace() != nullptr || !is_small(arguments);
  cl::Event done;
  for (std::uint64_t number = 0; number < plan.size(); ++number) {
    const GroupBox box = plan[number];
    kernel.bound.bind(0, Uint(first + box.first[0]));
    queues_[queue_].enqueueNDRangeKernel(kernel.bound.handle(), cl::NullRange, box.count[0] * grid.group_size,
                                         grid.group_size, &waits, has_event ? &done : nullptr);
    ++counters_.launches;
    waits.clear();
    for (const Arguments::Item& item : arguments.items()) {
      if (item.buffer) has_event ? item.buffer->used(queue_, done) : item.buffer->used_without_event(queue_);
    }
    queues_.record(queue_, kernel.name, grid.bytes / grid.groups * box.count[0], done);
  }
  return done;
}

void Launcher::bound_backlog(const cl::Event& done, double seconds) {
  seconds_since_checkpoint_ += std::max(seconds, pacer_.slice() / 2 / most_launches_ahead);
  if (seconds_since_checkpoint_ < pacer_.slice() / 2) return;
  seconds_since_checkpoint_ = 0;
  queues_[queue_].flush();
  const cl::Event earlier = std::exchange(checkpoint_, done() != nullptr ? done : queues_.marker(queue_));
  if (earlier() != nullptr) earlier.wait();
}

}  // namespace tilecl::runtime
