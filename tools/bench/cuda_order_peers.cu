#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "cuda_support.cuh"

namespace bench {
namespace {

template <class T>
Runner sorting(const std::function<void()>& start, const std::shared_ptr<T>& out, std::size_t count) {
  Runner runner = stored("CUB", start, out, count);
  runner.result = [=] { return low_bits(to_host(out, count)); };
  return runner;
}

template <class T>
Runner line(const std::vector<T>& keys) {
  const auto in = on_device(keys);
  const auto out = on_device<T>(keys.size());
  const int count = static_cast<int>(keys.size());
  return sorting(with_scratch([=](void* scratch, std::size_t& bytes) {
                   return cub::DeviceRadixSort::SortKeys(scratch, bytes, in.get(), out.get(), count);
                 }),
                 out, count);
}

Runner pairs(const Words& keys) {
  const auto in = on_device(keys);
  const auto out = on_device<std::uint32_t>(keys.size());
  const auto values = on_device<std::uint32_t>(keys.size());
  const int count = static_cast<int>(keys.size());
  return sorting(with_scratch([=](void* scratch, std::size_t& bytes) {
                   return cub::DeviceRadixSort::SortPairs(scratch, bytes, in.get(), out.get(), in.get(),
                                                          values.get(), count);
                 }),
                 values, count);
}

template <class T>
Runner segments(const std::vector<T>& keys, const Offsets& starts) {
  const auto in = on_device(keys);
  const auto out = on_device<T>(keys.size());
  const auto offsets = on_device(std::vector<int>(starts.begin(), starts.end()));
  const std::int64_t count = keys.size();
  const std::int64_t segments = starts.size() - 1;
  return sorting(with_scratch([=](void* scratch, std::size_t& bytes) {
                   return cub::DeviceSegmentedSort::SortKeys(scratch, bytes, in.get(), out.get(), count,
                                                             segments, offsets.get(), offsets.get() + 1);
                 }),
                 out, count);
}

}  // namespace

Runners cuda_order_peers(const Task& task) {
  const auto* words = std::get_if<const Words*>(&task.keys);
  const auto* longs = std::get_if<const std::vector<std::int64_t>*>(&task.keys);
  if (task.work == Work::sort) return {words != nullptr ? line(**words) : line(**longs)};
  if (task.work == Work::sort_pairs) return {pairs(**words)};
  if (task.work != Work::sort_segments) return {};
  return {longs != nullptr ? segments(**longs, *task.offsets)
                           : segments(*std::get<const std::vector<std::int32_t>*>(task.keys), *task.offsets)};
}

}  // namespace bench
