#include <CL/cl.h>

#include <algorithm>
#include <clocale>
#include <exception>

#include "host/ops/fourier/plan.hpp"

namespace tilecl::detail {
namespace {

struct Tables {
  std::vector<runtime::Buffer> buffers;
  std::int64_t bytes = 0;
};

/// While it lives, this thread's VkFFT builds through the program cache, and takes its tables from the pool.
class Planning {
 public:
  Planning(runtime::Device& device, Tables& tables) : device_(device), tables_(tables) { current = this; }
  Planning(const Planning&) = delete;
  Planning& operator=(const Planning&) = delete;
  ~Planning() { current = nullptr; }

  /// VkFFT is C, so what went wrong in these calls has to wait until it has cleaned up.
  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

  static cl_program program(cl_context /*context*/, cl_uint /*count*/, const char** source,
                            const std::size_t* /*length*/, cl_int* status) {
    return static_cast<cl_program>(attempt(status, [&] { return current->device_.native_program(*source); }));
  }

  static cl_mem table(cl_context /*context*/, cl_mem_flags /*flags*/, std::size_t bytes, const void* content,
                      cl_int* status) {
    return static_cast<cl_mem>(
        attempt(status, [&] { return current->add_table(bytes, static_cast<const std::byte*>(content)); }));
  }

  static cl_int limited_info(cl_device_id device, cl_device_info what, std::size_t room, void* value,
                             std::size_t* size) {
    // With a CPU's megabytes, VkFFT would write kernels that take minutes to build.
    constexpr std::uint64_t most_local = 64 << 10;
    const cl_int status = clGetDeviceInfo(device, what, room, value, size);
    if (what == CL_DEVICE_LOCAL_MEM_SIZE)
      *static_cast<cl_ulong*>(value) = std::min(*static_cast<cl_ulong*>(value), most_local);
    return status;
  }

 private:
  template <class Work>
  static void* attempt(cl_int* status, Work work) {
    try {
      *status = CL_SUCCESS;
      return work();
    } catch (...) {
      current->failure_ = std::current_exception();
      *status = CL_INVALID_OPERATION;
      return nullptr;
    }
  }

  void* add_table(std::size_t bytes, const std::byte* content) {
    const runtime::Buffer& buffer = tables_.buffers.emplace_back(device_.allocate(bytes));
    tables_.bytes += static_cast<std::int64_t>(bytes);
    if (content != nullptr) {
      device_
          .upload(buffer, 0, bytes,
                  [&](std::uint64_t at, std::span<std::byte> piece) {
                    std::copy_n(content + at, piece.size(), piece.begin());
                  })
          ->wait();
    }
    // VkFFT uses it on a queue of its own, and releases it in the end.
    device_.finish();
    clRetainMemObject(static_cast<cl_mem>(runtime::native_handle(buffer)));
    return runtime::native_handle(buffer);
  }

  static inline thread_local Planning* current = nullptr;

  runtime::Device& device_;
  Tables& tables_;
  std::exception_ptr failure_;
};

}  // namespace
}  // namespace tilecl::detail

// VkFFT would leave the process's locale changed, and read the old one's name after it is freed.
#define setlocale(category, name) (static_cast<char*>(nullptr))
#define clCreateProgramWithSource tilecl::detail::Planning::program
#define clBuildProgram(...) CL_SUCCESS
#define clCreateBuffer tilecl::detail::Planning::table
#define clGetDeviceInfo tilecl::detail::Planning::limited_info
// This is its bound on the groups along each axis of one enqueue, and has no other use.
#undef UINT64_MAX
#define UINT64_MAX 65535
#define VKFFT_BACKEND 3
#include <vkFFT.h>
#include <cinttypes>

namespace tilecl::detail {
namespace {

void check(VkFFTResult result) {
  if (result != VKFFT_SUCCESS)
    throw runtime::LibraryError(fmt::format("VkFFT failed with status {}", static_cast<int>(result)));
}

class VkfftPlan : public FftPlan {
 public:
  VkfftPlan(runtime::Device& device, const FftShape& shape) : device_(device), shape_(shape) {
    const Planning planning(device, tables_);
    // It cleans up after its own failure.
    const VkFFTResult result = initializeVkFFT(&application_, configuration());
    planning.rethrow_failure();
    check(result);
  }
  VkfftPlan(const VkfftPlan&) = delete;
  VkfftPlan& operator=(const VkfftPlan&) = delete;
  ~VkfftPlan() override { deleteVkFFT(&application_); }

  void run(const runtime::Buffer& from, const runtime::Buffer& to) override {
    const VkFFTPlan& plan =
        shape_.is_inverse ? *application_.localFFTPlan_inverse : *application_.localFFTPlan;
    const auto padded_length = static_cast<std::int64_t>(plan.actualFFTSizePerAxis[axis()][axis()]);
    const runtime::Buffer scratch = plan.numAxisUploads[axis()] > 1
                                        ? device_.allocate(shape_.bytes() / shape_.length * padded_length)
                                        : to;
    from_ = static_cast<cl_mem>(runtime::native_handle(from));
    to_ = static_cast<cl_mem>(runtime::native_handle(to));
    scratch_ = static_cast<cl_mem>(runtime::native_handle(scratch));
    std::vector<runtime::Buffer> buffers = tables_.buffers;
    buffers.insert(buffers.end(), {from, to, scratch});
    device_.launch({"VkFFT", std::move(buffers), 1, shape_.cost(), 2 * shape_.bytes(),
                    [this](std::int64_t, std::int64_t) {
                      auto* queue = static_cast<cl_command_queue>(device_.handles().queue);
                      VkFFTLaunchParams launch{};
                      launch.commandQueue = &queue;
                      check(VkFFTAppend(&application_, shape_.is_inverse ? 1 : -1, &launch));
                    }});
  }

  std::int64_t held_bytes() const override { return tables_.bytes; }

 private:
  /// VkFFT counts axes from the innermost.
  std::size_t axis() const { return shape_.inner > 1 ? 1 : 0; }

  /// VkFFT keeps the pointers in it, and reads the buffers through them at each launch.
  VkFFTConfiguration configuration() {
    VkFFTConfiguration wanted{};
    wanted.FFTdim = axis() + 1;
    wanted.size[0] = shape_.inner;
    wanted.size[axis()] = shape_.length;
    wanted.omitDimension[0] = axis();
    wanted.numberBatches = shape_.outer;
    wanted.doublePrecision = needs_fp64(shape_.dtype) ? 1 : 0;
    (shape_.is_inverse ? wanted.makeInversePlanOnly : wanted.makeForwardPlanOnly) = 1;
    wanted.normalize = 1;
    wanted.useLUT = 1;  // Twiddles come from tables even in single precision.
    wanted.device = &native_device_;
    wanted.context = &context_;
    wanted.isInputFormatted = wanted.userTempBuffer = 1;
    wanted.inputBuffer = &from_;
    wanted.buffer = &to_;
    wanted.tempBuffer = &scratch_;
    wanted.inputBufferSize = wanted.bufferSize = &bytes_;
    wanted.tempBufferSize = &scratch_bytes_;
    return wanted;
  }

  runtime::Device& device_;
  FftShape shape_;
  cl_device_id native_device_ = static_cast<cl_device_id>(device_.handles().device);
  cl_context context_ = static_cast<cl_context>(device_.handles().context);
  cl_mem from_ = nullptr;
  cl_mem to_ = nullptr;
  cl_mem scratch_ = nullptr;
  std::uint64_t bytes_ = shape_.bytes();
  /// VkFFT only compares it with its need, which is not known before the plan is. Each run allocates that.
  std::uint64_t scratch_bytes_ = std::uint64_t{1} << 48;
  Tables tables_;
  VkFFTApplication application_{};
};

}  // namespace

FftLibrary vkfft_library() {
  return {fmt::format("VkFFT {}", VkFFTGetVersion()),
          [](runtime::Device& device, const FftShape& shape) -> std::unique_ptr<FftPlan> {
            if (!device.limits().vkfft || (shape.inner > 1 && !is_smooth(shape.length))) return nullptr;
            return std::make_unique<VkfftPlan>(device, shape);
          }};
}

}  // namespace tilecl::detail
