#include "host/ops/fourier/plans.hpp"

#include <algorithm>
#include <clocale>

#include "host/ops/fourier/plan_check.hpp"
#include "host/ops/fourier/tuning.hpp"
#include "runtime/device/process.hpp"

namespace tilecl::detail {
namespace {

/// The libraries print numbers into their kernels. While this lives, the thread's C locale suits that.
class PlainNumbers {
 public:
  PlainNumbers() = default;
  PlainNumbers(const PlainNumbers&) = delete;
  PlainNumbers& operator=(const PlainNumbers&) = delete;
  ~PlainNumbers() { freelocale(uselocale(outer_)); }

 private:
  locale_t outer_ = uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
};

/// Takes the libraries' lock for every use of a library's plan.
class LockedPlan : public FftPlan {
 public:
  LockedPlan(const FftLibrary& library, runtime::Device& device, const FftShape& shape) {
    const auto lock = runtime::lock_libraries();
    const PlainNumbers plain_numbers;
    plan_ = library.plan(device, shape);
  }
  LockedPlan(const LockedPlan&) = delete;
  LockedPlan& operator=(const LockedPlan&) = delete;
  ~LockedPlan() override {
    const auto lock = runtime::lock_libraries();
    plan_.reset();
  }

  bool exists() const { return plan_ != nullptr; }
  void run(const runtime::Buffer& from, const runtime::Buffer& to) override {
    const auto lock = runtime::lock_libraries();
    plan_->run(from, to);
  }
  std::int64_t held_bytes() const override { return plan_->held_bytes(); }

 private:
  std::unique_ptr<FftPlan> plan_;
};

}  // namespace

std::shared_ptr<FftPlan> FftPlans::find(const std::shared_ptr<Engine>& engine, const FftShape& shape) {
  return entry_for(engine, shape).plan;
}

std::shared_ptr<FftPlan> FftPlans::get(const std::shared_ptr<Engine>& engine, const FftShape& shape) {
  const Entry entry = entry_for(engine, shape);
  if (entry.plan) return entry.plan;
  if (!entry.faults.empty()) {
    runtime::fail(
        runtime::Blame::machine,
        "no library transforms {} items of {} rightly on {}{}; try another length, device or driver",
        shape.length, name_of(shape.dtype), device_.description().name, entry.faults);
  }
  refuse("the limit vkfft=off leaves no library for a transform of {} items, as clFFT {}", shape.length,
         !device_.limits().clfft    ? "is off too"
         : !is_smooth(shape.length) ? "takes only factors up to 13"
                                    : "needs a global C++ locale that writes plain numbers");
}

FftPlans::Entry FftPlans::entry_for(const std::shared_ptr<Engine>& engine, const FftShape& shape) {
  if (const auto known = std::ranges::find(recent_, shape, &Entry::shape); known != recent_.end()) {
    recent_.splice(recent_.begin(), recent_, known);
    return *known;
  }
  Entry entry = planned(engine, shape);
  // A failure may have been for lack of memory, and a library's refusal for the locale.
  if (entry.plan || shape.inner > 1) recent_.push_front(entry);
  drop_oldest();
  return entry;
}

FftPlans::Entry FftPlans::planned(const std::shared_ptr<Engine>& engine, const FftShape& shape) const {
  const runtime::Compilation compilation;
  // The tuning says which is faster. Timing them would let the results differ from run to run.
  std::array libraries{vkfft_library(), clfft_library()};
  if (device_.tuning()[tunables::clfft_first] != 0) std::ranges::reverse(libraries);
  Entry entry{shape};
  for (const FftLibrary& library : libraries) {
    try {
      const auto plan = std::make_shared<LockedPlan>(library, device_, shape);
      if (!plan->exists()) continue;
      const std::string key = fmt::format("{} {} {}x{}x{} {}", library.name, name_of(shape.dtype),
                                          shape.outer, shape.length, shape.inner, shape.is_inverse);
      if (device_.passes(key, [&] { return transforms_rightly(engine, device_, shape, *plan); }))
        return {shape, plan};
      entry.faults += fmt::format("; {} fails its check", library.name);
    } catch (const runtime::LibraryError& error) {
      entry.faults += fmt::format("; {}", error.what());
    }
  }
  return entry;
}

/// The pool cannot evict the plans' tables.
void FftPlans::drop_oldest() {
  constexpr int most_plans = 64;
  auto room = static_cast<std::int64_t>(device_.limits().memory / 16);
  int count = 0;
  std::erase_if(recent_, [&](const Entry& entry) {
    const std::int64_t bytes = entry.plan ? entry.plan->held_bytes() : 0;
    if (bytes > room || ++count > most_plans) return true;
    room -= bytes;
    return false;
  });
}

}  // namespace tilecl::detail
