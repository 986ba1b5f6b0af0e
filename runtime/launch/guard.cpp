#include "runtime/launch/guard.hpp"

#include <fmt/format.h>

#include "runtime/program/sources.hpp"

namespace tilecl::runtime {
namespace {

constexpr std::size_t bytes_of_work_item = 8;
constexpr cl_uint nothing_found = CL_UINT_MAX;

}  // namespace

Guard::Guard(const Queues& queues, Programs& programs)
    : queues_(queues), found_(queues.context(), CL_MEM_READ_WRITE, sizeof(cl_uint)) {
  const std::string source = fmt::format("#define MARGIN {}u\n#include \"user/guard.cl\"", margin_bytes);
  const cl::Program program = programs.built(with_built_in_includes(source, "generated"), "-w", "the guard");
  fill_ = cl::Kernel(program, "fill_margins");
  check_ = cl::Kernel(program, "check_margins");
  check_.setArg(4, found_);
  queues[Queue::compute].enqueueFillBuffer(found_, nothing_found, 0, sizeof(cl_uint));
}

void Guard::enqueue(cl::Kernel& kernel, const GuardedArray& array) {
  Block& block = *array.buffer;
  std::vector<cl::Event> waits;
  queues_.order_after(block, Queue::compute, waits);
  kernel.setArg(0, block.parent);
  kernel.setArg(1, cl_ulong{array.bytes});
  kernel.setArg(2, cl_uint{block.pattern});
  queues_[Queue::compute].enqueueNDRangeKernel(kernel, cl::NullRange, 2 * margin_bytes / bytes_of_work_item,
                                               cl::NullRange, &waits);
  block.used_without_event(Queue::compute);
}

void Guard::fill_margins(const std::vector<GuardedArray>& arrays) {
  for (const GuardedArray& array : arrays) {
    if (array.buffer->is_foreign || array.buffer->guarded_bytes == array.bytes) continue;
    array.buffer->pattern = ++patterns_;
    enqueue(fill_, array);
    array.buffer->guarded_bytes = array.bytes;
  }
}

std::optional<StrayWrite> Guard::check_margins(const std::vector<GuardedArray>& arrays) {
  for (cl_uint number = 0; number < arrays.size(); ++number) {
    if (arrays[number].buffer->is_foreign) continue;
    check_.setArg(3, number);
    enqueue(check_, arrays[number]);
  }
  cl_uint found = nothing_found;
  queues_[Queue::compute].enqueueReadBuffer(found_, CL_TRUE, 0, sizeof found, &found);
  if (found == nothing_found) return std::nullopt;

  queues_[Queue::compute].enqueueFillBuffer(found_, nothing_found, 0, sizeof found);
  for (const GuardedArray& array : arrays) array.buffer->guarded_bytes.reset();
  const std::size_t number = found / 2 / margin_bytes;
  const auto distance = static_cast<std::int64_t>(found / 2 % margin_bytes);
  return StrayWrite{
      number, found % 2 == 1 ? -1 - distance : static_cast<std::int64_t>(arrays[number].bytes) + distance};
}

}  // namespace tilecl::runtime
