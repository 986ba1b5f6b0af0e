#include "runtime/launch/launcher.hpp"

#include <algorithm>
#include <chrono>

#include "runtime/base/error.hpp"
#include "runtime/launch/launch_plan.hpp"
#include "runtime/program/programs.hpp"

namespace tilecl::runtime {

void bind(cl::Kernel& kernel, cl_uint parameter, const Arguments::Item& item) {
  if (item.buffer) {
    kernel.setArg(parameter, item.buffer->memory);
  } else if (item.type == ArgumentType::local) {
    kernel.setArg(parameter, cl::Local(item.size));
  } else if (item.type == ArgumentType::buffer) {
    kernel.setArg(parameter, cl::Buffer());
  } else {
    kernel.setArg(parameter, item.size, item.value());
  }
}

void bind(cl::Kernel& kernel, cl_uint first, const Arguments& arguments) {
  for (const Arguments::Item& item : arguments.items()) bind(kernel, first++, item);
}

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
      done.wait();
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
  bind(kernel.handle, 1, arguments);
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

cl::Event Launcher::enqueue(Kernel& kernel, const Grid& grid, std::uint64_t first, std::uint64_t groups,
                            const Arguments& arguments, std::vector<cl::Event>& waits) {
  const LaunchPlan plan({groups, 1, 1}, grid.group_size, device_.limits);
  cl::Event done;
  for (std::uint64_t number = 0; number < plan.size(); ++number) {
    const GroupBox box = plan[number];
    kernel.handle.setArg(0, narrowed<cl_uint>(first + box.first[0]));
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
