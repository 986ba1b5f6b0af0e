#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/running.hpp>

#include "host/graph/fuse.hpp"
#include "host/graph/reduction.hpp"
#include "host/ops/elementwise/wide_integers.hpp"
#include "host/ops/reduce/reducers.hpp"

namespace tilecl {

using namespace detail;

struct RunningStatistics::State {
  /// One reducer, with its state over all the pieces.
  struct Tally {
    Tally(std::string_view kind, DType dtype, const Switches& switches = {})
        : dtype(dtype), reducer(make_reducer(kind, dtype, switches)), states(reducer, 1) {}

    DType dtype;
    Reducer reducer;
    PendingStates states;
  };

  State(std::shared_ptr<Engine> owner, DType dtype, DType real)
      : engine(std::move(owner)),
        dtype(dtype),
        mean("mean", real),
        moments("moments", real),
        least("extreme", widened_half(dtype)),
        most("extreme", widened_half(dtype), {.largest = true}) {}

  void check_intact() const {
    if (is_torn) refuse("RunningStatistics: an earlier push failed halfway; start a new one");
  }

  Number finish(Tally& tally, double ddof = 0) const {
    return engine->locked([&] {
      check_intact();
      if (count == 0 && (&tally == &least || &tally == &most))
        refuse("RunningStatistics: there are no items yet");
      return number_of(tally.states.finish(0, ddof));
    });
  }

  std::shared_ptr<Engine> engine;
  DType dtype;
  std::int64_t count = 0;
  bool is_torn = false;
  /// Of integers that floats would round, the next two count the distances from this first one.
  std::optional<Number> origin;
  Tally mean;
  Tally moments;
  Tally least;
  Tally most;
  Bins bins;
  std::optional<Histogram> counted;
};

RunningStatistics::RunningStatistics(const Context& context, DType dtype) {
  const std::shared_ptr<Engine>& engine = engine_of(context);
  if (kind_of(engine->precision().required(dtype, "RunningStatistics")) == Kind::complex)
    refuse("RunningStatistics does not take {}", name_of(dtype));
  state_ = std::make_shared<State>(
      engine, dtype,
      is_inexact(dtype) ? widened_half(dtype) : engine->precision().by_default(DType::float64));
}

RunningStatistics::RunningStatistics(const Context& context, DType dtype, const Bins& bins)
    : RunningStatistics(context, dtype) {
  if (!bins.range && bins.edges.empty()) refuse("RunningStatistics: the bins need a range or their edges");
  state_->bins = bins;
  state_->counted = tilecl::histogram(zeros(context, {0}, dtype), bins);
}

Histogram RunningStatistics::histogram() const {
  return state_->engine->locked([&] {
    state_->check_intact();
    if (!state_->counted) refuse("RunningStatistics: it was made without bins");
    return *state_->counted;
  });
}

Context RunningStatistics::context() const { return Handles::context(state_->engine); }

void RunningStatistics::push(const Array& piece) {
  check_engine("RunningStatistics", piece, state_->engine);
  if (promote(piece.dtype(), state_->dtype) != state_->dtype) {
    refuse("RunningStatistics: a piece of {} does not fit {}; cast it with astype", name_of(piece.dtype()),
           name_of(state_->dtype));
  }
  state_->engine->locked([&] {
    state_->check_intact();
    state_->engine->monitor().check();
    state_->is_torn = true;
    const Array items = cast(piece, state_->dtype);
    if (!state_->origin && rounds_as_float(items) && items.size() > 0) {
      const Array first = items[std::vector<Index>(items.ndim(), 0)];
      state_->origin = first.dtype() == DType::uint64 ? Number(first.item<std::uint64_t>())
                                                      : Number(first.item<std::int64_t>());
    }
    const Array distances =
        state_->origin ? float_difference(items, full(context(), {}, *state_->origin, items.dtype())) : piece;
    for (State::Tally* tally : {&state_->mean, &state_->moments})
      fold_into(cast(distances, tally->dtype), tally->reducer, tally->states);
    for (State::Tally* tally : {&state_->least, &state_->most})
      fold_into(widened_halves(items), tally->reducer, tally->states);
    if (std::optional<Histogram>& counted = state_->counted)
      counted->counts = (counted->counts + tilecl::histogram(items, state_->bins).counts).eval();
    state_->count += piece.size();
    state_->is_torn = false;
  });
}

std::int64_t RunningStatistics::count() const {
  return state_->engine->locked([&] { return state_->count; });
}

double RunningStatistics::mean() const {
  return state_->engine->locked(
      [&] { return as<double>(state_->finish(state_->mean)) + as<double>(state_->origin.value_or(0)); });
}

double RunningStatistics::variance(double ddof) const {
  return as<double>(state_->finish(state_->moments, ddof));
}

Number RunningStatistics::min() const { return state_->finish(state_->least); }

Number RunningStatistics::max() const { return state_->finish(state_->most); }

}  // namespace tilecl
