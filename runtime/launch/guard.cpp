#include "runtime/launch/guard.hpp"

#include <fmt/format.h>

#include "runtime/program/sources.hpp"

namespace tilecl::runtime {
namespace {

constexpr std::size_t bytes_of_work_item = 8;
constexpr std::size_t arrays_at_once = 4;
constexpr cl_uint nothing_found = CL_UINT_MAX;

}  // namespace

Guard::Guard(const Queues& queues, Programs& programs)
    : queues_(queues), found_(queues.context(), CL_MEM_READ_WRITE, sizeof(cl_uint)) {
  const std::string source = fmt::format("#define MARGIN {}u\n#include \"user/guard.cl\"", margin_bytes);
  const cl::Program program = programs.built(with_built_in_includes(source, "generated"), "-w", "the guard");
  fill_ = cl::Kernel(program, "fill_margins");
  check_ = cl::Kernel(program, "check_margins");
  check_.setArg(3 * arrays_at_once + 1, found_);
  queues[Queue::compute].enqueueFillBuffer(found_, nothing_found, 0, sizeof(cl_uint));
}

void Guard::enqueue(cl::Kernel& kernel, std::span<const GuardedArray> arrays) {
  std::vector<cl::Event> waits;
  for (const GuardedArray& array : arrays) queues_.order_after(*array.buffer, Queue::compute, waits);
  // Parameters without an array of their own repeat the last one.
  for (std::size_t at = 0; at < arrays_at_once; ++at) {
    const GuardedArray& array = arrays[std::min(at, arrays.size() - 1)];
    kernel.setArg(3 * at, array.buffer->parent);
    kernel.setArg(3 * at + 1, cl_ulong(array.description.bytes));
    kernel.setArg(3 * at + 2, cl_uint{array.buffer->pattern});
  }
  queues_[Queue::compute].enqueueNDRangeKernel(
      kernel, cl::NullRange, {2 * margin_bytes / bytes_of_work_item, arrays.size()}, cl::NullRange, &waits);
  for (const GuardedArray& array : arrays) array.buffer->used_without_event(Queue::compute);
}

void Guard::fill_margins(const std::vector<GuardedArray>& arrays) {
  for (const GuardedArray& array : arrays) {
    const std::uint64_t bytes = array.description.bytes;
    if (array.buffer->is_foreign || array.buffer->guarded_bytes == bytes) continue;
    array.buffer->pattern = ++patterns_;
    enqueue(fill_, {&array, 1});
    array.buffer->guarded_bytes = bytes;
  }
}

void Guard::check_margins(std::vector<GuardedArray> arrays) {
  ++launches_;
  std::erase_if(arrays, [](const GuardedArray& array) { return array.buffer->is_foreign; });
  const std::size_t earlier = checked_.size();
  for (const GuardedArray& array : arrays) checked_.push_back({array.buffer, array.description});
  for (std::size_t first = 0; first < arrays.size(); first += arrays_at_once) {
    check_.setArg(3 * arrays_at_once, cl_uint(earlier + first));
    enqueue(check_, std::span(arrays).subspan(first, std::min(arrays_at_once, arrays.size() - first)));
  }
}

std::optional<StrayWrite> Guard::first_stray_write() {
  cl_uint found = nothing_found;
  queues_[Queue::compute].enqueueReadBuffer(found_, CL_TRUE, 0, sizeof found, &found);
  launches_ = 0;
  const std::vector<Checked> checked = std::exchange(checked_, {});
  if (found == nothing_found) return std::nullopt;

  queues_[Queue::compute].enqueueFillBuffer(found_, nothing_found, 0, sizeof found);
  for (const Checked& array : checked) {
    if (const Buffer buffer = array.buffer.lock()) buffer->guarded_bytes.reset();
  }
  const GuardedArgument& array = checked.at(found / 2 / margin_bytes).description;
  const auto distance = static_cast<std::int64_t>(found / 2 % margin_bytes);
  return StrayWrite{array, found % 2 == 1 ? -1 - distance : array.bytes + distance};
}

}  // namespace tilecl::runtime
