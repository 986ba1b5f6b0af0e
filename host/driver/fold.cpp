#include "host/driver/fold.hpp"

#include <algorithm>

#include "host/core/shape.hpp"

namespace tilecl::detail {
namespace {

bool takes_position(const StagedReducer& staged) { return staged.reducer->takes_position; }

/// What a kernel's packs and grid are chosen from.
std::pair<Shape, PackLimits> geometry_of(const Fold& fold) {
  constexpr std::int64_t vector_bytes = 16;
  Shape extents;
  for (std::size_t axis = 0; axis < fold.domain.extents.size(); ++axis) {
    if (fold.domain.reduced[axis] || fold.reduces_columns()) extents.push_back(fold.domain.extents[axis]);
  }
  PackLimits limits = pack_limits(fold.expression, fold.domain, fold.form());
  limits.aligned_lanes = std::min(limits.aligned_lanes, vector_bytes / limits.widest_item);
  return {std::move(extents), limits};
}

}  // namespace

Fold::Fold(Expression items, const std::vector<bool>& reduced, const std::vector<std::size_t>& order,
           std::vector<StagedReducer> staged, std::size_t stored)
    : expression(std::move(items)), reducers(std::move(staged)), targets(stored) {
  const Shape& shape = expression.shape;
  if (std::ranges::any_of(reducers, takes_position)) {
    std::vector<std::size_t> c_order = order;
    std::ranges::sort(c_order);
    expression.inputs.push_back({nullptr, counting(shape, c_order, reduced, true)});
  }
  Domain whole{shape, {}, reduced};
  whole.layouts.reserve(expression.inputs.size() + stored + 1);
  for (const Input& input : expression.inputs) whole.layouts.push_back(input.layout);
  if (stored > 0) whole.layouts.insert(whole.layouts.end(), stored, dense_layout(shape));
  for (const Imprint& imprint : expression.imprints) whole.layouts.push_back(imprint.layout);
  whole.layouts.push_back(counting(shape, order, reduced, false));
  domain = collapse(whole, order);
}

std::int64_t Fold::state_bytes() const {
  std::int64_t most = 0;
  for (const StagedReducer& staged : reducers) most = std::max(most, staged.reducer->state_bytes);
  return most;
}

bool Fold::reduces_columns() const {
  // Lanes lie along the axis that is last in memory, unless that is one short run of a longer reduction.
  constexpr std::int64_t shortest_run = 8;
  if (!domain.reduced.back()) return true;
  const auto reduced_axes = std::count(domain.reduced.begin(), domain.reduced.end(), true);
  return reduced_axes > 1 && reduced_axes < std::ssize(domain.reduced) &&
         domain.extents.back() < shortest_run;
}

KernelForm Fold::form() const {
  const bool columns = reduces_columns();
  KernelForm form{.targets = targets.size(),
                  .follows_imprints = true,
                  .has_position = std::ranges::any_of(reducers, takes_position)};
  for (std::size_t axis = 0; axis < domain.extents.size(); ++axis)
    (domain.reduced[axis] == columns ? form.outer : form.inner).push_back(axis);
  return form;
}

bool Fold::has_short_rows() const {
  constexpr std::int64_t longest = 32768;
  const std::int64_t length = domain.extents.back();
  return domain.reduced.back() && std::count(domain.reduced.begin(), domain.reduced.end(), true) == 1 &&
         length <= longest && count_items(domain.extents) / length > most_host_outputs;
}

bool Fold::is_of_pairs() const {
  constexpr std::int64_t least_uses = 64;
  const Box whole{Shape(expression.shape.size()), expression.shape};
  const auto is_list = [&](const Layout* layout) {
    return footprint(*layout, whole) <= count_items(whole.extents) / least_uses;
  };
  if (!reduces_columns()) return false;
  const std::vector<const Layout*> layouts = expression.written_layouts();
  return !layouts.empty() && std::ranges::all_of(layouts, is_list);
}

bool Fold::combines_like(const Fold& other) const {
  return reduces_columns() == other.reduces_columns() && is_of_pairs() == other.is_of_pairs() &&
         geometry_of(*this) == geometry_of(other);
}

}  // namespace tilecl::detail
