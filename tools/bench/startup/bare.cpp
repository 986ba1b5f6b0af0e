// Computes 2x + 1 on the first GPU, or else on the first device. The driver's own cache keeps its build.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>
#include <vector>

int main() {
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  clGetPlatformIDs(platforms.size(), platforms.data(), &count);
  cl_device_id device = nullptr;
  for (const cl_device_type type : {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}}) {
    for (cl_uint at = 0; at < count && device == nullptr; ++at)
      clGetDeviceIDs(platforms[at], type, 1, &device, nullptr);
  }
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  const char* source =
      "kernel void affine(global float* x) { x[get_global_id(0)] = 2 * x[get_global_id(0)] + 1; }";

  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 1, &device, "", nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "affine", nullptr);

  std::vector<float> x(1000, 3);
  const std::size_t size = x.size();
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size * sizeof(float), x.data(), nullptr);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
  clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &size, nullptr, 0, nullptr, nullptr);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size * sizeof(float), x.data(), 0, nullptr, nullptr);
  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return x.back() == 7 ? 0 : 1;
}
