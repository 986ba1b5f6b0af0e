#include "host/driver/fold_plan.hpp"

#include <algorithm>

#include "host/driver/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

std::int64_t workers_for(const FoldWork& work, const runtime::Tuning& tuning) {
  // With too few slots to fill the device, more workers cost nothing and shorten the wait.
  const std::int64_t idle = work.compute_units * work.group / work.slots;
  const std::int64_t worthwhile =
      power_below(std::max(work.steps / work.least_steps, std::min(idle, power_above(work.steps))));
  if (work.columns) {
    const std::int64_t side_by_side =
        std::min(power_above(work.slots), power_below(tuning[tunables::fold_columns]));
    return std::clamp<std::int64_t>(work.group / side_by_side, 1, worthwhile);
  }
  const std::int64_t coalesced =
      std::min(power_above(work.steps), power_below(tuning[tunables::fold_least_work_items]));
  return std::min(work.group, std::max(worthwhile, coalesced));
}

}  // namespace

FoldGrid plan_fold(const FoldWork& work, const runtime::Tuning& tuning) {
  constexpr std::int64_t longest_run = 4096;
  FoldGrid grid;
  grid.workers = workers_for(work, tuning);
  const std::int64_t groups_per_split = divide_up(work.slots, work.group / grid.workers);
  const std::int64_t worker_steps = divide_up(work.steps, grid.workers);

  // Columns need more and smaller groups, but hardly more splits, whose states are merged one after the
  // other.
  const std::int64_t most_groups = work.compute_units * work.groups_per_unit;
  const std::int64_t most_column_splits = std::max(most_groups, 3 * work.compute_units);
  const std::int64_t column_groups =
      work.compute_units * tuning[tunables::column_groups_per_unit] * work.outputs_at_once;
  const std::int64_t to_fill = work.columns ? std::min(most_column_splits, column_groups / groups_per_split)
                                            : most_groups / groups_per_split;
  const std::int64_t worthwhile = worker_steps / work.least_steps;
  // On a GPU, a short reduction waits for each of its loads in turn, so it gains by even shorter splits.
  const std::int64_t to_start_all =
      work.group > 1 ? std::min(2 * work.compute_units / groups_per_split, worker_steps / 2) : 0;
  const std::int64_t to_be_accurate = divide_up(worker_steps * work.items_per_state, longest_run);
  const std::int64_t wanted = std::max(std::min(to_fill, std::max(worthwhile, to_start_all)), to_be_accurate);
  const std::int64_t splits = std::clamp<std::int64_t>(wanted, 1, work.most_splits);

  const std::int64_t unroll = to_start_all > worthwhile ? 1 : work.unroll;
  grid.share = round_up(std::max<std::int64_t>(divide_up(work.steps, splits), 1), grid.workers * unroll);
  grid.splits = std::max<std::int64_t>(divide_up(work.steps, grid.share), 1);
  grid.groups = grid.splits * groups_per_split;
  return grid;
}

}  // namespace tilecl::detail
