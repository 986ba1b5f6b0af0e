#include <clFFT.h>

#include <locale>

#include "host/ops/fourier/plan.hpp"
#include "runtime/device/process.hpp"

namespace tilecl::detail {
namespace {

void check(clfftStatus status) { runtime::check_status("clFFT", status); }

/// clFFT does not count its setups, and a plan that outlives a teardown crashes.
class Setup {
 public:
  Setup() {
    clfftSetupData version{};
    clfftInitSetupData(&version);
    if (users == 0) check(clfftSetup(&version));
    // clFFT prints a warning if its static objects go while it is set up. Contexts that live on are
    // abandoned.
    static std::once_flag closing;
    std::call_once(closing, runtime::at_exit, [] {
      const auto lock = runtime::lock_libraries();
      if (users > 0) clfftTeardown();
    });
    ++users;
  }
  Setup(const Setup&) = delete;
  Setup& operator=(const Setup&) = delete;
  ~Setup() {
    if (--users == 0) clfftTeardown();
  }

 private:
  static inline int users = 0;
};

struct PlanHandle {
  PlanHandle(cl_context context, std::size_t length) {
    check(clfftCreateDefaultPlan(&value, context, CLFFT_1D, &length));
  }
  PlanHandle(const PlanHandle&) = delete;
  PlanHandle& operator=(const PlanHandle&) = delete;
  ~PlanHandle() { clfftDestroyPlan(&value); }

  clfftPlanHandle value = 0;
};

/// It works in place, since clFFT's long transforms may overwrite their input.
class ClfftPlan : public FftPlan {
 public:
  ClfftPlan(runtime::Device& device, const FftShape& shape)
      : device_(device),
        shape_(shape),
        queue_(static_cast<cl_command_queue>(device.handles().queue)),
        plan_(static_cast<cl_context>(device.handles().context), shape.length) {
    check(clfftSetPlanPrecision(plan_.value, needs_fp64(shape.dtype) ? CLFFT_DOUBLE : CLFFT_SINGLE));
    check(clfftSetPlanBatchSize(plan_.value, shape.outer));
    check(clfftSetPlanDistance(plan_.value, shape.length, shape.length));
    check(clfftBakePlan(plan_.value, 1, &queue_, nullptr, nullptr));
    check(clfftGetTmpBufSize(plan_.value, &scratch_bytes_));
  }

  void run(const runtime::Buffer& from, const runtime::Buffer& to) override {
    runtime::check_compiler_exists();
    const runtime::Buffer scratch = scratch_bytes_ > 0 ? device_.allocate(scratch_bytes_) : to;
    device_.copy(from, 0, to, 0, shape_.bytes());
    device_.launch(
        {"clFFT", {to, scratch}, 1, shape_.cost(), 2 * shape_.bytes(), [&](std::int64_t, std::int64_t) {
           auto* items = static_cast<cl_mem>(runtime::native_handle(to));
           check(clfftEnqueueTransform(
               plan_.value, shape_.is_inverse ? CLFFT_BACKWARD : CLFFT_FORWARD, 1, &queue_, 0, nullptr,
               nullptr, &items, nullptr,
               scratch_bytes_ > 0 ? static_cast<cl_mem>(runtime::native_handle(scratch)) : nullptr));
         }});
  }

  std::int64_t held_bytes() const override { return 0; }

 private:
  runtime::Device& device_;
  FftShape shape_;
  cl_command_queue queue_;
  Setup setup_;
  PlanHandle plan_;
  std::size_t scratch_bytes_ = 0;
};

/// clFFT writes some of its kernels' numbers in the global C++ locale, which a thread cannot set aside.
bool writes_plain_numbers() {
  const std::locale global;
  const auto& marks = std::use_facet<std::numpunct<char>>(global);
  return marks.decimal_point() == '.' && marks.grouping().empty();
}

}  // namespace

FftLibrary clfft_library() {
  return {
      fmt::format("clFFT {}.{}.{}", clfftVersionMajor, clfftVersionMinor, clfftVersionPatch),
      [](runtime::Device& device, const FftShape& shape) -> std::unique_ptr<FftPlan> {
        if (!device.limits().clfft || shape.inner > 1 || !is_smooth(shape.length) || !writes_plain_numbers())
          return nullptr;
        return std::make_unique<ClfftPlan>(device, shape);
      }};
}

}  // namespace tilecl::detail
