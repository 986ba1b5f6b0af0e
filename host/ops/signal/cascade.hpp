#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <vector>

namespace tilecl::detail {

using Coefficients = std::vector<std::complex<double>>;

/// Recursive filters of one order, each of which feeds the next. Its state has that many delays for each of
/// them.
struct Cascade {
  std::int64_t order = 1;
  Coefficients coefficients{};  ///< For each section: b, and then a without its first, which is 1.

  std::int64_t sections() const { return std::ssize(coefficients) / (2 * order + 1); }
  std::int64_t delays() const { return sections() * order; }
};

/// The spans that a level of the scan joins into one.
inline constexpr std::int64_t carry_block = 16;

/// How a row is filtered in parallel: in runs, whose states are then carried by a scan.
struct RunPlan {
  std::int64_t run = 0;
  /// For each level, the matrix in C order by which a span of run * carry_block^level zeros changes the
  /// state.
  Coefficients transitions{};
};

/// The shortest runs, from `least_run` on, whose scan magnifies rounding errors little more than one pass
/// over the row would. A filter that is unstable, or whose poles crowd together, may have none.
std::optional<RunPlan> plan_runs(const Cascade& cascade, std::int64_t length, std::int64_t least_run);

}  // namespace tilecl::detail
