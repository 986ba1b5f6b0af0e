#include "runtime/launcher.hpp"

#include <algorithm>
#include <chrono>

#include "runtime/launch_plan.hpp"
#include "runtime/programs.hpp"

namespace tilecl::runtime {

void bind(cl::Kernel& kernel, cl_uint first, const Arguments& arguments) {
  for (const Arguments::Item& item : arguments.items()) {
    if (item.buffer) {
      kernel.setArg(first++, item.buffer->memory);
    } else if (item.is_local) {
      kernel.setArg(first++, cl::Local(item.size));
    } else if (item.size == 0) {
      kernel.setArg(first++, cl::Buffer());
    } else {
      kernel.setArg(first++, item.size, item.long_value != nullptr ? item.long_value : item.value.data());
    }
  }
}

void Launcher::launch(Queue queue, Kernel& kernel, const Grid& grid, const Arguments& arguments) {
  using Clock = std::chrono::steady_clock;
  queue_ = queue;
  std::vector<cl::Event> waits;
  for (const Arguments::Item& item : arguments.items()) {
    if (item.buffer) queues_.order_after(*item.buffer, queue, waits);
  }
  bind(kernel.handle, 1, arguments);
  const double group_cost = grid.cost / static_cast<double>(grid.groups);
  for (std::uint64_t first = 0; first < grid.groups;) {
    monitor_.check();
    const Pacer::Step step = pacer_.next(kernel.pace, group_cost, grid.groups - first);
    Clock::time_point start;
    if (step.wants_timing) {
      if (!waits.empty()) cl::Event::waitForEvents(waits);
      for (const Queue busy : {Queue::compute, Queue::side}) queues_[busy].finish();
      start = Clock::now();
    }
    const cl::Event done = enqueue(kernel, grid, first, step.groups, arguments, waits);
    if (step.wants_timing) {
      done.wait();
      Pacer::learn(kernel.pace, group_cost, step.groups,
                   std::chrono::duration<double>(Clock::now() - start).count());
    }
    bound_backlog(done, step.seconds);
    first += step.groups;
    monitor_.launch_fraction.store(static_cast<double>(first) / static_cast<double>(grid.groups),
                                   std::memory_order_relaxed);
  }
  counters_.kernel_bytes += grid.bytes;
}

cl::Event Launcher::enqueue(Kernel& kernel, const Grid& grid, std::uint64_t first, std::uint64_t groups,
                            const Arguments& arguments, std::vector<cl::Event>& waits) {
  const LaunchPlan plan({groups, 1, 1}, grid.group_size, limits_);
  cl::Event done;
  for (std::uint64_t number = 0; number < plan.size(); ++number) {
    const GroupBox box = plan[number];
    kernel.handle.setArg(0, static_cast<cl_uint>(first + box.first[0]));
    queues_[queue_].enqueueNDRangeKernel(kernel.handle, cl::NullRange, box.count[0] * grid.group_size,
                                         grid.group_size, &waits, &done);
    ++counters_.launches;
    waits.clear();
    for (const Arguments::Item& item : arguments.items()) {
      if (item.buffer) item.buffer->used(queue_, done);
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
  if (const cl::Event earlier = std::exchange(checkpoint_, done); earlier() != nullptr) earlier.wait();
}

}  // namespace tilecl::runtime
