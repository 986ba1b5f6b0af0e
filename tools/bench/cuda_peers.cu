#include <cublas_v2.h>

#include <cub/device/device_reduce.cuh>

#include "cuda_support.cuh"
#include "peers.hpp"

namespace bench {
namespace {

__global__ void copy_vectors(const float4* from, float4* to, std::size_t count) {
  const std::size_t at = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
  if (at < count) to[at] = from[at];
}

Runners copies(const std::shared_ptr<float>& x, int count) {
  const auto out = on_device<float>(count);
  const auto by_driver = [=] {
    check(cudaMemcpyAsync(out.get(), x.get(), count * sizeof(float), cudaMemcpyDeviceToDevice));
  };
  const auto by_kernel = [=] {
    copy_vectors<<<(count / 4 + 255) / 256, 256>>>(reinterpret_cast<float4*>(x.get()),
                                                   reinterpret_cast<float4*>(out.get()), count / 4);
  };
  return {stored("cudaMemcpy", by_driver, out, count), stored("CUDA kernel", by_kernel, out, count)};
}

Runner reduction(Work work, const std::shared_ptr<float>& x, int count) {
  const auto value = on_device<float>(1);
  if (work == Work::argmax) {
    const auto position = on_device<std::int64_t>(1);
    return fetched(with_scratch([=](void* scratch, std::size_t& bytes) {
                     return cub::DeviceReduce::ArgMax(scratch, bytes, x.get(), value.get(), position.get(),
                                                      count);
                   }),
                   position, halves);
  }
  return fetched(with_scratch([=](void* scratch, std::size_t& bytes) {
                   return work == Work::sum
                              ? cub::DeviceReduce::Sum(scratch, bytes, x.get(), value.get(), count)
                              : cub::DeviceReduce::Max(scratch, bytes, x.get(), value.get(), count);
                 }),
                 value, [](float result) { return Floats{result}; });
}

Runner double_sum(const Floats& items) {
  const auto x = on_device(std::vector<double>(items.begin(), items.end()));
  const auto value = on_device<double>(1);
  return fetched(with_scratch([=, count = static_cast<int>(items.size())](void* scratch, std::size_t& bytes) {
                   return cub::DeviceReduce::Sum(scratch, bytes, x.get(), value.get(), count);
                 }),
                 value, [](double result) { return Floats{static_cast<float>(result)}; });
}

Runner dot(const std::shared_ptr<float>& x, const std::shared_ptr<float>& y, int count) {
  cublasHandle_t raw = nullptr;
  if (cublasCreate(&raw) != CUBLAS_STATUS_SUCCESS) throw std::runtime_error("cuBLAS does not start");
  const std::shared_ptr<cublasContext> handle(raw, cublasDestroy);
  const auto result = pinned<float>(1);
  return {"cuBLAS", [=] { cublasSdot(handle.get(), count, x.get(), 1, y.get(), 1, result.get()); },
          [=] { return Floats{*result}; }};
}

Runner pinned_upload(const Floats& x, std::uint64_t bytes) {
  const std::uint64_t piece = x.size() * sizeof(float);
  const auto host = pinned<float>(x.size());
  std::copy(x.begin(), x.end(), host.get());
  const auto room = on_device<float>(x.size());
  const auto upload = [=] {
    for (std::uint64_t done = 0; done < bytes; done += piece) {
      check(cudaMemcpyAsync(room.get(), host.get(), std::min(piece, bytes - done), cudaMemcpyHostToDevice));
    }
  };
  return stored("CUDA's pinned upload", upload, room, x.size());
}

}  // namespace

Runners cuda_peers(const Task& task, const std::string& device) {
  if (!select_cuda_device(device)) return {};
  const int count = static_cast<int>(task.x->size());
  switch (task.work) {
    case Work::copy:
      return copies(on_device(*task.x), count);
    case Work::sum:
    case Work::max:
    case Work::argmax:
      return {reduction(task.work, on_device(*task.x), count)};
    case Work::double_sum:
      return {double_sum(*task.x)};
    case Work::dot:
      return {dot(on_device(*task.x), on_device(*task.y), count)};
    case Work::upload:
      return {pinned_upload(*task.x, task.bytes)};
    default:
      return cuda_select_peers(task);
  }
}

}  // namespace bench
