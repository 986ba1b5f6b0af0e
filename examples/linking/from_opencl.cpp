// An OpenCL program that runs its own kernel, and lets tilecl sort the result where it lies.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <iostream>
#include <tilecl/opencl.hpp>
#include <tilecl/tilecl.hpp>

namespace {

constexpr int count = 1000;
constexpr const char* source =
    "kernel void scramble(global int* x) { x[get_global_id(0)] = get_global_id(0) * 37 % 1000; }";

void run() {
  const cl::Context opencl(CL_DEVICE_TYPE_ALL);
  cl::CommandQueue queue(opencl);
  const cl::Buffer scrambled(opencl, CL_MEM_READ_WRITE, count * sizeof(int));
  const cl::Buffer sorted(opencl, CL_MEM_READ_WRITE, count * sizeof(int));
  cl::KernelFunctor<cl::Buffer>(cl::Program(opencl, source, true), "scramble")({queue, count}, scrambled);

  // The queue keeps all of this in order, so nothing has to wait.
  const tilecl::Context context = tilecl::adopt(queue());
  const tilecl::Array x = tilecl::borrow(context, scrambled(), tilecl::DType::int32, {count});
  tilecl::copy_to(sort(x, {.descending = true}), sorted());

  std::array<int, 3> top{};
  queue.enqueueReadBuffer(sorted, CL_TRUE, 0, sizeof top, top.data());
  std::cout << "largest " << top[0] << ' ' << top[1] << ' ' << top[2] << '\n';
}

}  // namespace

int main() {
  try {
    run();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
