#include "host/passes/fold_kernel.hpp"

#include <algorithm>

#include "host/codegen/cost.hpp"
#include "host/codegen/generator.hpp"
#include "host/codegen/tuning.hpp"
#include "host/codegen/vendor_paths.hpp"
#include "host/passes/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// Lanes lie along the axis that is last in memory, unless that is one short run of a longer reduction.
bool reduces_columns(const Domain& domain) {
  constexpr std::int64_t shortest_run = 8;
  const auto reduced_axes = std::count(domain.reduced.begin(), domain.reduced.end(), true);
  if (!domain.reduced.back()) return true;
  return reduced_axes > 1 && reduced_axes < std::ssize(domain.reduced) &&
         domain.extents.back() < shortest_run;
}

}  // namespace

FoldKernel::FoldKernel(runtime::Device& device, const Expression& expression, const Domain& domain,
                       const Reducer& reducer)
    : device_(device), expression_(expression), reducer_(reducer), columns_(reduces_columns(domain)) {
  const runtime::Tuning& tuning = device.tuning();
  KernelForm form{.has_position = reducer.takes_position};
  for (std::size_t axis = 0; axis < domain.extents.size(); ++axis) {
    (domain.reduced[axis] == columns_ ? form.outer : form.inner).push_back(axis);
  }
  // Each column has states of its own, and they have to fit the registers.
  LaneRule rule{.must_divide = !columns_ && form.inner.size() > 1};
  if (columns_)
    rule.most = std::min(rule.most, power_below(8 * tuning[tunables::pack_bytes] / reducer.state_bytes));
  form_ = with_lanes(std::move(form), expression, domain, tuning, rule);
  group_ = group_size(device, tuning[tunables::fold_group], reducer.state_bytes);
  unroll_ = unroll_for(form_, expression, tuning[tunables::fold_loads], tuning);
  states_ = columns_ || (!form_.aligned && !reducer.is_ordered()) ? form_.lanes : 1;
}

std::int64_t FoldKernel::outputs(const Shape& extents) const {
  return columns_ ? form_.row_items(extents) : form_.rows(extents);
}

std::int64_t FoldKernel::slots(const Shape& extents) const {
  return columns_ ? form_.row_packs(extents) : form_.rows(extents);
}

std::int64_t FoldKernel::steps(const Shape& extents) const {
  return columns_ ? form_.rows(extents) : form_.row_items(extents) / form_.lanes;
}

FoldGrid FoldKernel::grid(const Shape& extents, std::int64_t buffer_bytes) const {
  return plan_fold(
      {.columns = columns_,
       .slots = slots(extents),
       .steps = steps(extents),
       .group = group_,
       .unroll = unroll_,
       .items_per_state = form_.lanes / states_,
       .most_splits = std::max<std::int64_t>(buffer_bytes / reducer_.state_bytes / outputs(extents), 1),
       .compute_units = static_cast<std::int64_t>(device_.description().compute_units)},
      device_.tuning());
}

void FoldKernel::add_target(runtime::Arguments& arguments, const FoldTarget& target) const {
  arguments.add(target.states);
  arguments.add(target.results);
  arguments.add(Uint(target.first));
  reducer_.real == DType::float64 ? arguments.add(Double(reducer_.ddof))
                                  : arguments.add(Float(reducer_.ddof));
}

void FoldKernel::launch(const Shape& extents, const FoldGrid& grid, std::span<const Binding> bindings,
                        const FoldTarget& target, bool on_side_queue) const {
  Arguments arguments{Uint(slots(extents)), Uint(steps(extents)),   Uint(grid.workers),
                      Uint(grid.share),     Uint(outputs(extents)), Uint(form_.row_items(extents))};
  add_target(arguments, target);
  bind_operands(arguments, expression_, form_, extents, bindings);
  const bool shuffled = form_.has_position && (columns_ ? form_.outer : form_.inner).size() > 1;
  const KernelRecipe recipe{.name = "reduce/fold",
                            .defines = {{"GROUP", group_},
                                        {"UNROLL", unroll_},
                                        {"COLUMNS", columns_ ? 1 : 0},
                                        {"STATES", states_},
                                        {"SHUFFLED", shuffled ? 1 : 0}},
                            .value_type = expression_.dtype(),
                            .preamble = reducer_.preamble,
                            .expression = &expression_,
                            .form = &form_,
                            .helpers = reducer_.user_functions};
  device_.launch(kernel_for(device_, recipe),
                 costed({.groups = static_cast<std::uint64_t>(grid.groups),
                         .group_size = static_cast<std::uint64_t>(group_),
                         .on_side_queue = on_side_queue},
                        expression_, extents, bindings),
                 arguments);
}

void FoldKernel::merge(std::int64_t outputs, std::int64_t splits, const runtime::Buffer& partials,
                       const runtime::Buffer& earlier, const FoldTarget& target) const {
  constexpr std::int64_t splits_per_worker = 4;
  constexpr std::int64_t side_by_side = 8;
  const std::int64_t workers = power_below(std::min(splits / splits_per_worker, group_ / side_by_side));
  Arguments arguments{Uint(outputs), Uint(splits), Uint(workers), partials, earlier};
  add_target(arguments, target);
  const KernelRecipe recipe{.name = "reduce/merge_partials",
                            .defines = {{"GROUP", group_}},
                            .value_type = expression_.dtype(),
                            .preamble = reducer_.preamble,
                            .helpers = reducer_.user_functions};
  const auto bytes = static_cast<std::uint64_t>(outputs * splits * reducer_.state_bytes);
  device_.launch(kernel_for(device_, recipe),
                 {static_cast<std::uint64_t>(divide_up(outputs, group_ / workers)),
                  static_cast<std::uint64_t>(group_), static_cast<double>(bytes), bytes},
                 arguments);
}

}  // namespace tilecl::detail
