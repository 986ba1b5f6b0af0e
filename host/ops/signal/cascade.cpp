#include "host/ops/signal/cascade.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace tilecl::detail {
namespace {

/// A state for each delay that is 1 at first, and so the transposed transition.
template <class Precise>
using Responses = std::vector<std::vector<Precise>>;

template <class Precise>
Precise precise(std::complex<double> number) {
  if constexpr (std::is_floating_point_v<Precise>) {
    return number.real();
  } else {
    return number;
  }
}

template <class Precise>
void take_a_zero(const Cascade& cascade, std::vector<Precise>& state) {
  const std::int64_t order = cascade.order;
  Precise sample = 0;
  for (std::int64_t section = 0; section < cascade.sections(); ++section) {
    const auto coefficient = [&](std::int64_t at) {
      return precise<Precise>(cascade.coefficients[section * (2 * order + 1) + at]);
    };
    const std::span delays = std::span(state).subspan(section * order, order);
    const Precise result = coefficient(0) * sample + delays[0];
    for (std::int64_t at = 0; at < order; ++at)
      delays[at] = (at + 1 < order ? delays[at + 1] : 0) + coefficient(at + 1) * sample -
                   coefficient(order + at + 1) * result;
    sample = result;
  }
}

template <class Precise>
Responses<Precise> over_twice_the_span(const Responses<Precise>& once) {
  Responses<Precise> twice(once.size(), std::vector<Precise>(once.size()));
  for (std::size_t from = 0; from < once.size(); ++from) {
    for (std::size_t between = 0; between < once.size(); ++between) {
      for (std::size_t to = 0; to < once.size(); ++to)
        twice[from][to] += once[from][between] * once[between][to];
    }
  }
  return twice;
}

/// One pass makes an error at each sample, and the scan one of this matrix's size at each span. Between
/// sections, a large entry is only a matter of their gains.
template <class Precise>
bool is_tame(const Responses<Precise>& responses, std::size_t order, std::int64_t span) {
  constexpr long double largest_entry = 1e18;
  const long double bound = 8 * std::sqrt(static_cast<long double>(span));
  for (std::size_t from = 0; from < responses.size(); ++from) {
    for (std::size_t to = 0; to < responses.size(); ++to) {
      if (!(std::abs(responses[from][to]) <= (from / order == to / order ? bound : largest_entry)))
        return false;
    }
  }
  return true;
}

template <class Precise>
std::optional<RunPlan> plan_from(Responses<Precise> responses, std::size_t order, std::int64_t run,
                                 std::int64_t length) {
  RunPlan plan{run};
  for (std::int64_t span = run, level_span = run; span < length;
       span *= 2, responses = over_twice_the_span(responses)) {
    if (!is_tame(responses, order, span)) return std::nullopt;
    if (span < level_span) continue;
    level_span *= carry_block;
    for (std::size_t to = 0; to < responses.size(); ++to) {
      for (const std::vector<Precise>& response : responses) plan.transitions.emplace_back(response[to]);
    }
  }
  return plan;
}

template <class Precise>
std::optional<RunPlan> plan_in(const Cascade& cascade, std::int64_t length, std::int64_t least_run) {
  constexpr std::int64_t most_delays = 32;
  constexpr std::int64_t longest_run = 1 << 16;
  if (cascade.delays() > most_delays) return std::nullopt;
  Responses<Precise> responses(cascade.delays(), std::vector<Precise>(cascade.delays()));
  for (std::size_t at = 0; at < responses.size(); ++at) responses[at][at] = 1;
  // Squaring would lose the digits of a matrix that is not tame, so the runs are taken sample by sample.
  for (std::int64_t run = least_run, done = 0; run < length && run <= longest_run; run *= 2) {
    for (; done < run; ++done) {
      for (std::vector<Precise>& response : responses) take_a_zero(cascade, response);
    }
    if (std::optional<RunPlan> plan = plan_from(responses, cascade.order, run, length)) return plan;
  }
  return std::nullopt;
}

}  // namespace

std::optional<RunPlan> plan_runs(const Cascade& cascade, std::int64_t length, std::int64_t least_run) {
  const bool is_real =
      std::ranges::all_of(cascade.coefficients, [](std::complex<double> item) { return item.imag() == 0; });
  return (is_real ? plan_in<long double> : plan_in<std::complex<long double>>)(cascade, length, least_run);
}

}  // namespace tilecl::detail
