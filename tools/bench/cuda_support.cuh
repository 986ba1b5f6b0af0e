#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "peers.hpp"

namespace bench {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

/// Makes the named card current, if CUDA has it.
inline bool select_cuda_device(const std::string& name) {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return false;
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device));
    if (name == properties.name) return cudaSetDevice(device) == cudaSuccess;
  }
  return false;
}

template <class T>
std::shared_ptr<T> on_device(std::size_t count) {
  T* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  return {memory, cudaFree};
}

template <class T>
std::shared_ptr<T> on_device(const std::vector<T>& items) {
  auto memory = on_device<T>(items.size());
  check(cudaMemcpy(memory.get(), items.data(), items.size() * sizeof(T), cudaMemcpyHostToDevice));
  return memory;
}

template <class T>
std::shared_ptr<T> pinned(std::size_t count) {
  T* memory = nullptr;
  check(cudaMallocHost(&memory, count * sizeof(T)));
  return {memory, cudaFreeHost};
}

template <class T>
std::vector<T> to_host(const std::shared_ptr<T>& memory, std::size_t count) {
  std::vector<T> items(count);
  check(cudaMemcpy(items.data(), memory.get(), count * sizeof(T), cudaMemcpyDeviceToHost));
  return items;
}

/// Wraps a CUB call, whose scratch memory is allocated here and so is not timed.
template <class Call>
std::function<void()> with_scratch(Call call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  return [call, bytes, scratch = on_device<char>(bytes + 1)]() mutable { check(call(scratch.get(), bytes)); };
}

template <class T>
Runner stored(std::string name, std::function<void()> start, std::shared_ptr<T> result, std::size_t count) {
  return {std::move(name),
          [=] {
            start();
            check(cudaDeviceSynchronize());
          },
          [=] {
            const std::vector<T> items = to_host(result, count);
            return Floats(items.begin(), items.end());
          }};
}

/// Brings one value to pinned memory after the work.
template <class T, class Show>
Runner fetched(std::function<void()> start, std::shared_ptr<T> result, Show show) {
  const auto host = pinned<T>(1);
  return {"CUB",
          [=] {
            start();
            check(cudaMemcpyAsync(host.get(), result.get(), sizeof(T), cudaMemcpyDeviceToHost));
            check(cudaStreamSynchronize(nullptr));
          },
          [=] { return show(*host); }};
}

// The peers of the other files, for the current card.
Runners cuda_select_peers(const Task& task);
Runners cuda_order_peers(const Task& task);

}  // namespace bench
