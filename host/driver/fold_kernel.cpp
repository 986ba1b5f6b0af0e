#include "host/driver/fold_kernel.hpp"

#include <algorithm>

#include "host/codegen/cost.hpp"
#include "host/codegen/launch.hpp"
#include "host/codegen/ties.hpp"
#include "host/codegen/tuning.hpp"
#include "host/core/shape.hpp"
#include "host/driver/patch_plan.hpp"
#include "host/driver/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

void add_destination(Arguments& arguments, const Reducer& reducer, const FoldDestination& destination) {
  arguments.add(destination.states);
  arguments.add(destination.results);
  arguments.add(Uint(destination.first));
  arguments.add(ddof_argument(reducer));
}

/// The count of a fold's groups that have ended, which is 0 between launches.
struct FoldArrivals : runtime::Attachment {
  explicit FoldArrivals(runtime::Device& /*device*/) {}

  runtime::Buffer count;
};

}  // namespace

FoldKernel::FoldKernel(runtime::Device& device, const Fold& fold)
    : device_(device), fold_(fold), columns_(fold.reduces_columns()), form_(fold.form()) {
  const runtime::Tuning& tuning = device.tuning();
  // Each column has states of its own, and they have to fit the registers.
  LaneRule rule{.must_divide = !columns_ && form_.inner.size() > 1};
  if (columns_)
    rule.most = is_exact()
                    ? 1
                    : std::min(rule.most, power_below(8 * tuning[tunables::pack_bytes] / fold.state_bytes()));
  form_ = with_lanes(std::move(form_), fold.expression, fold.domain, tuning, rule);
  group_ = group_size(device, tuning[columns_ ? tunables::column_group : tunables::fold_group],
                      fold.state_bytes());
  states_ = columns_ || (!form_.aligned && !fold.reducer(0).is_ordered() && !is_exact()) ? form_.lanes : 1;
  most_unroll_ = most_unroll(form_.lanes, loads(), tuning);
}

std::int64_t FoldKernel::loads() const {
  return device_.tuning()[is_exact() ? tunables::exact_loads : tunables::fold_loads];
}

std::int64_t FoldKernel::outputs(const Shape& extents) const {
  return columns_ ? form_.row_items(extents) : form_.rows(extents);
}

std::int64_t FoldKernel::slots(const KernelForm& form, const Shape& extents) const {
  return columns_ ? form.row_packs(extents) : form.rows(extents);
}

std::int64_t FoldKernel::batch_steps() const {
  constexpr std::int64_t batch_items = 16;
  return std::max(batch_items * states_ / form_.lanes, most_unroll_);
}

std::int64_t FoldKernel::steps(const Shape& extents) const {
  return columns_ ? form_.rows(extents) : form_.row_items(extents) / form_.lanes;
}

FoldGrid FoldKernel::grid(const Shape& extents, std::int64_t buffer_bytes) const {
  // Several reducers share the buffer, with some padding between them.
  std::int64_t state_bytes = fold_.reducers.size() > 1 ? fold_.state_bytes() : 0;
  for (const StagedReducer& staged : fold_.reducers) state_bytes += staged.reducer->state_bytes;
  const std::int64_t fitting = std::max<std::int64_t>(buffer_bytes / state_bytes / outputs(extents), 1);
  const runtime::Tuning& tuning = device_.tuning();
  // An exact sum's work-items take long to start and to end, and its rounding sets no limit to their runs.
  constexpr std::int64_t exact_start_cost = 8;
  const std::int64_t exact_groups =
      (tuning[tunables::exact_kib_per_unit] << 10) / (group_ * fold_.state_bytes());
  return plan_fold(
      {.columns = columns_,
       .slots = slots(form_, extents),
       .steps = steps(extents),
       .group = group_,
       .unroll = most_unroll_,
       .items_per_state = is_exact() ? 0 : form_.lanes / states_,
       .least_steps = tuning[tunables::fold_least_steps] * (is_exact() ? exact_start_cost : 1),
       .groups_per_unit =
           is_exact() ? std::max<std::int64_t>(exact_groups, 1) : tuning[tunables::fold_groups_per_unit],
       .most_splits = fold_.has_short_rows() ? 1 : fitting,
       .compute_units = static_cast<std::int64_t>(device_.description().compute_units),
       .outputs_at_once = fold_.is_of_pairs() ? divide_up<std::int64_t>(tuning[tunables::pair_items], 4) : 1},
      tuning);
}

std::uint32_t FoldKernel::turned_inputs(const FoldGrid& grid, std::span<const Binding> bindings) const {
  if (form_.outer.size() != 1 || form_.lanes > 1 || form_.targets > 0 || fold_.expression.serial ||
      fold_.reducer(0).is_ordered() || group_ / grid.workers < shortest_turn || grid.workers == 1)
    return 0;
  KernelForm form;
  for (std::size_t input = 0; input < fold_.expression.inputs.size(); ++input) {
    if (bindings[input].buffer && is_turned(bindings[input].layout, form_.outer[0], form_.inner.back()))
      form.staged |= 1U << input;
  }
  const std::int64_t bytes =
      group_ * ((batch_steps() + 1) * staged_bytes(form, fold_.expression) + fold_.state_bytes() + 1);
  return std::cmp_less_equal(bytes, device_.limits().local) ? form.staged : 0;
}

std::int64_t FoldKernel::lanes_for(const Shape& extents, const FoldGrid& grid) const {
  constexpr std::int64_t least_lanes = 8;
  const Expression& expression = fold_.expression;
  const std::int64_t wide = power_below(device_.tuning()[tunables::column_lanes]);
  const bool may_widen = columns_ && group_ == 1 && form_.lanes >= least_lanes && !form_.whole_packs &&
                         !form_.aligned && !expression.serial && !expression.has_extensions() &&
                         !expression.calls_user() && !fold_.is_of_pairs();
  const std::int64_t groups = grid.splits * outputs(extents) / wide;
  return may_widen && extents[form_.inner.back()] >= 2 * wide &&
                 std::cmp_greater_equal(groups, 2 * device_.description().compute_units)
             ? std::max(wide, form_.lanes)
             : form_.lanes;
}

KernelForm FoldKernel::form_for(const Shape& extents, const FoldGrid& grid,
                                std::span<const Binding> bindings) const {
  const runtime::Tuning& tuning = device_.tuning();
  const Expression& expression = fold_.expression;
  KernelForm form = form_;
  if (columns_ && !is_exact()) form.staged = turned_inputs(grid, bindings);
  if (!is_exact() && tuning[tunables::pair_items] > 1 && (columns_ || form.whole_packs) && form.staged == 0 &&
      count_items(extents) >= tuning[tunables::patch_least_items] && !fold_.reducer(0).is_ordered()) {
    constexpr std::int64_t most_state_bytes = 128;
    constexpr std::int64_t most_instructions_in_all = 512;
    std::int64_t state_bytes = 0;
    for (const StagedReducer& staged : fold_.reducers) state_bytes += states_ * staged.reducer->state_bytes;
    // A serial reduction takes four items of each member at once.
    const std::int64_t members =
        std::min({tuning[tunables::pair_items] / 4, most_state_bytes / state_bytes,
                  most_instructions_in_all / form.lanes / std::ssize(expression.code),
                  grid.groups / static_cast<std::int64_t>(device_.description().compute_units)});
    std::vector<bool> kept = fold_.domain.reduced;
    kept.flip();
    form.patch =
        pairs_patch(form, extents, bindings.first(expression.inputs.size()), kept, members * form.lanes);
  }
  if (form.patch.empty() && form.staged == 0) form.lanes = lanes_for(extents, grid);
  if (columns_ || !form.patch.empty() || expression.serial) tie_inputs(form, expression, extents, bindings);
  return form;
}

void FoldKernel::run(KernelRecipe recipe, const KernelForm& form, const runtime::Grid& grid,
                     Arguments& arguments, const Shape& extents, std::span<const Binding> bindings,
                     std::span<const FoldDestination> destinations) const {
  const runtime::Tuning& tuning = device_.tuning();
  const Expression& expression = fold_.expression;
  for (std::size_t number = 0; number < destinations.size(); ++number)
    add_destination(arguments, fold_.reducer(number), destinations[number]);
  bind_operands(arguments, expression, form, extents, bindings);
  const bool shuffled = form_.has_position && (columns_ ? form_.outer : form_.inner).size() > 1;
  std::int64_t unroll = unroll_for(columns_ ? form : form_, expression, loads(), tuning);
  if (expression.serial || !form.patch.empty())
    unroll =
        power_below(std::min(most_unroll_, expression.serial ? 4 / form.lanes : unroll * 2 / form.members()));
  recipe.defines.insert(
      recipe.defines.end(),
      {{"GROUP", static_cast<std::int64_t>(grid.group_size)},
       {"PTX", ptx_level(device_, group_)},
       {"UNROLL", unroll},
       {"SERIAL_UNROLL", serial_unroll(expression, unroll * form.members() * form.lanes, tuning)},
       {"BATCH_STEPS", batch_steps()},
       {"IS_EXACT", is_exact() ? 1 : 0},
       {"SUMS_DOUBLES", is_exact() && fold_.reducer(0).result == DType::float64 ? 1 : 0},
       {"COLUMNS", columns_ ? 1 : 0},
       {"STATES", columns_ ? form.lanes : states_},
       {"ONE_SMALL_STATE", fold_.reducers.size() == 1 && fold_.state_bytes() <= 8 ? 1 : 0},
       {"SHUFFLED", shuffled ? 1 : 0}});
  recipe.value_type = expression.dtype();
  recipe.expression = &expression;
  recipe.form = &form;
  recipe.reducers = fold_.reducers;
  device_.launch(kernel_for(device_, recipe), costed(grid, expression, extents, bindings), arguments);
}

void FoldKernel::launch(const Shape& extents, const FoldGrid& grid, std::span<const Binding> bindings,
                        std::span<const FoldDestination> destinations, bool on_side_queue) const {
  const KernelForm form = form_for(extents, grid, bindings);
  const std::int64_t group_slots = group_ / grid.workers;
  Arguments arguments{Uint(slots(form, extents)), Uint(steps(extents)),   Uint(grid.workers),
                      Uint(grid.share),           Uint(outputs(extents)), Uint(form_.row_items(extents))};
  const bool finishes = destinations[0].states && destinations[0].results;
  KernelRecipe recipe{"reduce/fold",
                      {{"FINISHES", finishes ? 1 : 0}, {"STAGED_SLOTS", form.staged != 0 ? group_slots : 0}}};
  runtime::Grid groups = grid_of(grid.splits * divide_up(slots(form, extents), group_slots), group_);
  groups.on_side_queue = on_side_queue;
  if (!finishes) return run(std::move(recipe), form, groups, arguments, extents, bindings, destinations);

  // A launch that fails may leave any count, so the device gets it back only afterwards.
  runtime::Buffer arrivals = std::move(device_.attachment<FoldArrivals>().count);
  if (!arrivals) device_.clear(arrivals = device_.allocate(4), 4);
  arguments = arguments + Arguments{arrivals, Uint(grid.splits), Uint(mergers(grid.splits))};
  run(std::move(recipe), form, groups, arguments, extents, bindings, destinations);
  device_.attachment<FoldArrivals>().count = std::move(arrivals);
}

std::int64_t FoldKernel::mergers(std::int64_t splits) const {
  constexpr std::int64_t splits_per_worker = 4;
  constexpr std::int64_t side_by_side = 8;
  return power_below(std::min(splits / splits_per_worker, group_ / side_by_side));
}

bool FoldKernel::can_finish(std::int64_t outputs, const FoldGrid& grid) const {
  return ptx_level(device_, group_) > 0 && !is_exact() && outputs <= group_ / mergers(grid.splits);
}

void FoldKernel::launch_rows(const Shape& extents, std::span<const Binding> bindings,
                             std::span<const FoldDestination> destinations) const {
  constexpr std::int64_t most_unrolled = 2048;
  const runtime::Tuning& tuning = device_.tuning();
  const std::int64_t workers = grid(extents, 0).workers;
  const std::int64_t group = std::clamp(power_below(tuning[tunables::row_group]), workers, group_);
  const std::int64_t worker_steps = divide_up(steps(extents), workers);
  const bool keeps =
      worker_steps * form_.lanes <=
      std::min(tuning[tunables::row_kept_items], most_unrolled / std::ssize(fold_.expression.code));
  const int stages = std::ranges::max(fold_.reducers, {}, &StagedReducer::stage).stage + 1;
  Arguments arguments{Uint(slots(form_, extents)), Uint(steps(extents)), Uint(form_.row_items(extents))};
  run({"reduce/rows", {{"WORKERS", workers}, {"KEPT_STEPS", keeps ? worker_steps : 0}, {"STAGES", stages}}},
      form_, grid_of(divide_up(slots(form_, extents), group / workers), group), arguments, extents, bindings,
      destinations);
}

void FoldKernel::merge(std::size_t reducer, std::int64_t outputs, std::int64_t splits,
                       const runtime::Buffer& partials, const runtime::Buffer& earlier,
                       const FoldDestination& destination) const {
  const Reducer& merged = fold_.reducer(reducer);
  const std::int64_t workers = mergers(splits);
  Arguments arguments{Uint(outputs), Uint(splits), Uint(workers), partials, earlier};
  add_destination(arguments, merged, destination);
  const KernelRecipe recipe{.name = "reduce/merge_partials",
                            .defines = {{"GROUP", group_}},
                            .value_type = fold_.expression.output_type(fold_.targets.size() + reducer),
                            .preamble = merged.preamble,
                            .helpers = merged.user_functions};
  const std::int64_t bytes = outputs * splits * merged.state_bytes;
  device_.launch(kernel_for(device_, recipe),
                 grid_of(divide_up(outputs, group_ / workers), group_, static_cast<double>(bytes), bytes),
                 arguments);
}

}  // namespace tilecl::detail
