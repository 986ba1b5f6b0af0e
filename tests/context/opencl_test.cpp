#include <numeric>
#include <tilecl/opencl.hpp>

#include "tests/support/support.hpp"

namespace {

/// A program's own OpenCL objects, on the device that the other tests use.
class OwnQueue {
 public:
  explicit OwnQueue(cl_command_queue_properties properties = 0) {
    std::array<cl_platform_id, 8> platforms{};
    cl_uint count = 0;
    clGetPlatformIDs(platforms.size(), platforms.data(), &count);
    cl_device_id device = nullptr;
    for (cl_uint at = 0; at < count && device == nullptr; ++at)
      clGetDeviceIDs(platforms.at(at), CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    context_ = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueue(context_, device, properties, nullptr);
  }
  OwnQueue(const OwnQueue&) = delete;
  OwnQueue& operator=(const OwnQueue&) = delete;
  ~OwnQueue() {
    for (cl_mem buffer : buffers_) clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(context_);
  }

  /// It holds 0, 1, 2 and so on.
  cl_mem counting(int count, cl_mem_flags flags = CL_MEM_READ_WRITE) {
    std::vector<int> items(count);
    std::iota(items.begin(), items.end(), 0);
    return buffers_.emplace_back(
        clCreateBuffer(context_, flags | CL_MEM_COPY_HOST_PTR, count * sizeof(int), items.data(), nullptr));
  }

  std::vector<int> read(cl_mem buffer, int count) const {
    std::vector<int> items(count);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, count * sizeof(int), items.data(), 0, nullptr, nullptr);
    return items;
  }

  cl_command_queue queue;

 private:
  cl_context context_;
  std::vector<cl_mem> buffers_;
};

}  // namespace

TEST_CASE("borrowed buffers are neither copied nor written, in one chunk or beyond the memory limit") {
  using namespace tilecl;
  constexpr int size = 9001;
  for (const char* limits : {"", support::tiny_limits}) {
    OwnQueue own;
    cl_mem in = own.counting(size);
    cl_mem out = own.counting(size + 1);
    const std::vector<int> original = own.read(in, size);
    const Context context = adopt(own.queue, {.limits = limits});
    Array x = borrow(context, in, DType::int32, {size});
    copy_to(size - 1 - x, out);
    CHECK(context.statistics().peak_device_bytes == 0);
    std::vector<int> expected(original.rbegin(), original.rend());
    expected.push_back(size);
    CHECK(own.read(out, size + 1) == expected);

    x.assign({Slice{0, 2}}, 5);
    CHECK(sum(x).item<int>() == size * (size - 1) / 2 + 9);
    CHECK(own.read(in, size) == original);

    copy_to(borrow(context, out, DType::int32, {size})[Slice{{}, {}, -1}], out);
    CHECK(own.read(out, size) == original);

    const Array view = reshape(borrow(context, in, DType::int32, {size}), {1, size}).eval();
    copy_to(zeros(context, {size}, DType::int32), in);
    CHECK(view.to_vector<int>() == original);
    CHECK(x[-1].item<int>() == size - 1);
  }
}

TEST_CASE("tilecl's reads wait for the program's own commands") {
  using namespace tilecl;
  constexpr int size = 1 << 22;
  OwnQueue own;
  cl_mem buffer = own.counting(size);
  const Context context = adopt(own.queue);
  for (int round = 1; round < 4; ++round) {
    clEnqueueFillBuffer(own.queue, buffer, &round, sizeof round, 0, size * sizeof round, 0, nullptr, nullptr);
    CHECK(borrow(context, buffer, DType::int32, {size})[-1].item<int>() == round);
  }
}

TEST_CASE("a reduction of a borrowed buffer runs at the call, and is never shared") {
  using namespace tilecl;
  constexpr int size = 1000;
  OwnQueue own;
  cl_mem buffer = own.counting(size);
  const Array x = borrow(adopt(own.queue), buffer, DType::int32, {size});
  std::vector<Array> sums;
  for (int round = 1; round < 3; ++round) {
    clEnqueueFillBuffer(own.queue, buffer, &round, sizeof round, 0, size * sizeof round, 0, nullptr, nullptr);
    sums.insert(sums.end(), {sum(x), sum((x * 2).eval()), sum(x[Slice{0, 100}].eval())});
  }
  CHECK(stack(sums).to_vector<int>() == std::vector{1000, 2000, 100, 2000, 4000, 200});
}

TEST_CASE("unsuitable queues and buffers are refused") {
  using namespace tilecl;
  using support::check_error;
  OwnQueue own;
  const Context context = adopt(own.queue);
  check_error([] { adopt(OwnQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).queue); }, {"queue"});
  check_error([&] { adopt(own.queue, {.trace = true}); }, {"CL_QUEUE_PROFILING_ENABLE"});
  check_error([&] { borrow(context, own.counting(3), DType::int32, {4}); }, {"16 bytes", "12"});
  check_error([&] { borrow(context, nullptr, DType::int32, {3}); }, {"null"});
  OwnQueue other;
  check_error([&] { borrow(context, other.counting(3), DType::int32, {3}); }, {"another OpenCL context"});
  check_error([&] { borrow(support::context(), own.counting(3), DType::int32, {3}); }, {"adopt()"});
  check_error([&] { copy_to(arange(context, 1), own.counting(3, CL_MEM_READ_ONLY)); }, {"CL_MEM_READ_ONLY"});
}
