#include "host/job/run/step_watch.hpp"

#include <algorithm>
#include <utility>

namespace tilecl::detail {

void StepWatch::profile(const std::string& label, const std::function<void()>& work) {
  using Clock = std::chrono::steady_clock;
  const std::size_t place = std::ranges::find(totals_, label, &StepProfile::step) - totals_.begin();
  if (place == totals_.size()) totals_.push_back({label});
  const Statistics before = context_.statistics();
  const Clock::time_point start = Clock::now();
  work();
  engine_of(context_)->finish();

  StepProfile& total = totals_[place];
  total.seconds += std::chrono::duration<double>(Clock::now() - start).count();
  const Statistics after = context_.statistics();
  for (const auto count : {&Statistics::launches, &Statistics::builds, &Statistics::uploaded_bytes,
                           &Statistics::downloaded_bytes, &Statistics::kernel_bytes,
                           &Statistics::spilled_bytes, &Statistics::sent_bytes}) {
    total.statistics.*count += after.*count - before.*count;
  }
  total.statistics.waited_seconds += after.waited_seconds - before.waited_seconds;
  total.statistics.build_seconds += after.build_seconds - before.build_seconds;
  total.statistics.peak_device_bytes = after.peak_device_bytes;
  if (place > 0) return;
  for (const StepProfile& step : std::exchange(totals_, {})) options_.on_step(step);
}

void StepWatch::explain(const std::string& label, const std::function<void()>& work) {
  Engine& engine = *engine_of(context_);
  const int outer = engine.locked([&] { return explanation_->enter(label); });
  work();
  engine.locked([&] { explanation_->return_to(outer); });
}

}  // namespace tilecl::detail
