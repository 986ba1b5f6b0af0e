#include "runtime/device.hpp"

#include "runtime/launch_plan.hpp"
#include "runtime/mailbox.hpp"
#include "runtime/pool.hpp"
#include "runtime/programs.hpp"
#include "runtime/transfers.hpp"

namespace tilecl::runtime {

struct Device::Parts {
  Parts(const Description& device, Counters& counters)
      : queues(device),
        pool(queues, device, counters),
        programs(queues, device, counters),
        transfers(queues, device),
        mailbox(queues, device.limits) {}

  Queues queues;
  Pool pool;
  Programs programs;
  Transfers transfers;
  Mailbox mailbox;
};

Device::Device(Description description, const Tuning& tuning)
    : description_(std::move(description)),
      tuning_(tuning),
      parts_(std::make_unique<Parts>(description_, counters_)) {}

Device::~Device() { parts_->queues.settle(); }

Buffer Device::allocate(std::size_t bytes) { return parts_->pool.allocate(bytes); }

Tenants& Device::tenants() { return parts_->pool.tenants(); }

void Device::upload(const Buffer& buffer, std::uint64_t at, std::uint64_t bytes, const Fill& fill) {
  counters_.uploaded_bytes += bytes;
  parts_->transfers.upload(*buffer, at, bytes, fill);
}

void Device::download(const Buffer& buffer, std::uint64_t at, std::uint64_t bytes, const Drain& drain) {
  counters_.downloaded_bytes += bytes;
  parts_->transfers.download(*buffer, at, bytes, drain);
}

std::shared_ptr<Readback> Device::read_later(const Buffer& buffer, std::size_t bytes) {
  counters_.downloaded_bytes += bytes;
  return parts_->mailbox.read(*buffer, bytes);
}

void Device::copy(const Buffer& from, std::uint64_t from_at, const Buffer& to, std::uint64_t to_at,
                  std::uint64_t bytes) {
  const Queues& queues = parts_->queues;
  std::vector<cl::Event> waits;
  queues.order_after(*from, Queue::compute, waits);
  queues.order_after(*to, Queue::compute, waits);
  cl::Event done;
  queues[Queue::compute].enqueueCopyBuffer(from->memory, to->memory, from_at, to_at, bytes, &waits, &done);
  from->used(Queue::compute, done);
  to->used(Queue::compute, done);
}

Kernel& Device::kernel(const std::string& key, const std::function<KernelSource()>& generate) {
  return parts_->programs.kernel(key, generate);
}

void Device::launch(Kernel& kernel, std::uint64_t groups, std::uint64_t group_size,
                    const Arguments& arguments) {
  const Queues& queues = parts_->queues;
  std::vector<cl::Event> waits;
  cl_uint parameter = 1;
  for (const Arguments::Item& item : arguments.items()) {
    if (item.buffer) {
      queues.order_after(*item.buffer, Queue::compute, waits);
      kernel.handle.setArg(parameter++, item.buffer->memory);
    } else if (item.size == 0) {
      kernel.handle.setArg(parameter++, cl::Buffer());
    } else {
      kernel.handle.setArg(parameter++, item.size, item.value.data());
    }
  }
  const LaunchPlan plan({groups, 1, 1}, group_size, limits());
  for (std::uint64_t number = 0; number < plan.size(); ++number) {
    const GroupBox box = plan[number];
    kernel.handle.setArg(0, static_cast<cl_uint>(box.first[0]));
    cl::Event done;
    queues[Queue::compute].enqueueNDRangeKernel(kernel.handle, cl::NullRange, box.count[0] * group_size,
                                                group_size, &waits, &done);
    ++counters_.launches;
    waits.clear();
    for (const Arguments::Item& item : arguments.items()) {
      if (item.buffer) item.buffer->used(Queue::compute, done);
    }
  }
}

void Device::finish() { parts_->queues.finish(); }

}  // namespace tilecl::runtime
