#include <curand.h>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>

#include "cuda_support.cuh"
#include "peers.hpp"

namespace bench {
namespace {

template <class T>
Runner scan(const std::vector<T>& items) {
  const auto x = on_device(items);
  const int count = static_cast<int>(items.size());
  const auto out = on_device<T>(count);
  return stored("CUB", with_scratch([=](void* scratch, std::size_t& bytes) {
                  return cub::DeviceScan::InclusiveSum(scratch, bytes, x.get(), out.get(), count);
                }),
                out, count);
}

struct IsBelowHalf {
  __device__ bool operator()(float item) const { return item < 0.5F; }
};

Runner select(const std::shared_ptr<float>& x, int count) {
  const auto out = on_device<float>(count);
  const auto kept = on_device<int>(1);
  return fetched(with_scratch([=](void* scratch, std::size_t& bytes) {
                   return cub::DeviceSelect::If(scratch, bytes, x.get(), out.get(), kept.get(), count,
                                                IsBelowHalf{});
                 }),
                 kept, [=](int size) { return to_host(out, size); });
}

Runner histogram(const std::shared_ptr<float>& x, int count) {
  const auto counts = on_device<int>(histogram_bins);
  return stored("CUB", with_scratch([=](void* scratch, std::size_t& bytes) {
                  return cub::DeviceHistogram::HistogramEven(scratch, bytes, x.get(), counts.get(),
                                                             histogram_bins + 1, 0.0F, 1.0F, count);
                }),
                counts, histogram_bins);
}

Runner segment_sums(const std::shared_ptr<float>& x, const Offsets& starts) {
  const auto offsets = on_device(std::vector<int>(starts.begin(), starts.end()));
  const int count = static_cast<int>(starts.size()) - 1;
  const auto sums = on_device<float>(count);
  return stored("CUB", with_scratch([=](void* scratch, std::size_t& bytes) {
                  return cub::DeviceSegmentedReduce::Sum(scratch, bytes, x.get(), sums.get(), count,
                                                         offsets.get(), offsets.get() + 1);
                }),
                sums, count);
}

Runner uniform(int count) {
  curandGenerator_t raw = nullptr;
  if (curandCreateGenerator(&raw, CURAND_RNG_PSEUDO_PHILOX4_32_10) != CURAND_STATUS_SUCCESS)
    throw std::runtime_error("cuRAND does not start");
  const std::shared_ptr<curandGenerator_st> generator(raw, curandDestroyGenerator);
  const auto out = on_device<float>(count);
  return stored(
      "cuRAND", [=] { curandGenerateUniform(generator.get(), out.get(), count); }, out, count);
}

}  // namespace

Runners cuda_select_peers(const Task& task) {
  const int count = static_cast<int>(task.x->size());
  switch (task.work) {
    case Work::scan:
      return {scan(*task.x)};
    case Work::word_scan:
      return {scan(*task.words)};
    case Work::select:
      return {select(on_device(*task.x), count)};
    case Work::histogram:
      return {histogram(on_device(*task.x), count)};
    case Work::segment_sums:
      return {segment_sums(on_device(*task.x), *task.offsets)};
    case Work::uniform:
      return {uniform(count)};
    default:
      return cuda_order_peers(task);
  }
}

}  // namespace bench
