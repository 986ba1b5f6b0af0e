#include "host/job/run/tuned_steps.hpp"

#include "host/driver/communicator.hpp"
#include "host/job/run/json.hpp"
#include "host/job/run/tune_record.hpp"
#include "host/job/run/tune_search.hpp"

namespace tilecl::detail {

const TuneSpace::Defines& TunedSteps::stored(const KernelStep& step) {
  if (const auto known = stored_.find(step.label); known != stored_.end()) return known->second;
  Engine& engine = *engine_of(interpreter_.context());
  TuneSpace::Defines defines = engine.locked([&] { return TuneRecord(step, engine).read(); });
  if (engine.is_shared()) {
    // The ranks may have other records, and all have to launch the same.
    const Message first =
        engine.locked([&] { return from_all_ranks(engine, message_of(Json(defines).dump()))[0]; });
    defines =
        parse_json({reinterpret_cast<const char*>(first.data()), first.size()}).get<TuneSpace::Defines>();
  }
  return stored_[step.label] = std::move(defines);
}

void TunedSteps::run(const KernelStep& step) {
  TuneSpace space(*step.tune, interpreter_);
  if (search_ != nullptr) search_->reach(step, space, kernels_, interpreter_);
  const std::optional<TuneSpace::Set> best = space.find(stored(step));
  const TuneSpace::Set set = best ? *best : space.allowed(1)[0];
  space.take(set);
  at_place(
      [&] {
        return fmt::format("with the {} set {}", best ? "stored" : "first", set_text(space.defines(set)));
      },
      [&] { kernels_.run(step); });
}

}  // namespace tilecl::detail
