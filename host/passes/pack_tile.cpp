#include "host/passes/pack_tile.hpp"

#include <algorithm>

#include "host/codegen/cost.hpp"
#include "host/codegen/vendor_paths.hpp"
#include "host/core/shape.hpp"
#include "host/driver/tuning.hpp"
#include "host/passes/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {

PackWork in_c_order(Expression expression, std::shared_ptr<Storage> target) {
  std::vector<Layout> layouts;
  layouts.reserve(expression.inputs.size() + 1);
  for (const Input& input : expression.inputs) layouts.push_back(input.layout);
  if (target) layouts.push_back(dense_layout(expression.shape));
  Domain domain = collapse(expression.shape, std::move(layouts));
  return {std::move(expression), std::move(domain), std::move(target)};
}

PackTile::PackTile(Engine& engine, runtime::Device& device, const PackWork& work, const KernelForm& form,
                   const Box& box)
    : engine(engine), device(device), form(form), box(box), work_(work), tile_(engine, device) {}

PackGrid PackTile::map_grid() const {
  const std::int64_t group = group_size(device, device.tuning()[tunables::map_group]);
  const std::int64_t share = group * device.tuning()[tunables::map_steps];
  return {group, 1, share, divide_up(packs(), share)};
}

PackGrid PackTile::fold_grid(std::int64_t group, std::int64_t groups_per_unit,
                             std::int64_t most_spans) const {
  const runtime::Tuning& tuning = device.tuning();
  const std::int64_t unroll = unroll_for(form, expression(), tuning[tunables::fold_loads], tuning);
  const std::int64_t wanted =
      std::min(static_cast<std::int64_t>(device.description().compute_units) * groups_per_unit,
               packs() / (group * tuning[tunables::fold_least_steps]));
  const std::int64_t share =
      round_up(divide_up(packs(), std::clamp<std::int64_t>(wanted, 1, most_spans)), group * unroll);
  return {group, unroll, share, divide_up(packs(), share)};
}

void PackTile::launch(KernelRecipe recipe, std::int64_t groups, std::int64_t group, Arguments arguments) {
  if (!is_bound_) {
    bindings_ = tile_.fetch_inputs(work_.expression, work_.domain, box);
    if (work_.target)
      bindings_.push_back(tile_.open(work_.target, work_.domain.layouts.back(), box, work_.domain.extents));
    is_bound_ = true;
  }
  bind_operands(arguments, work_.expression, form, box.extents, bindings_);
  recipe.value_type = work_.expression.dtype();
  recipe.expression = &work_.expression;
  recipe.form = &form;
  runtime::Grid grid = costed(grid_of(groups, group), work_.expression, box.extents, bindings_);
  // These kernels do more for an item than a map does.
  grid.cost *= 2;
  launch_kernel(device, std::move(recipe), grid, arguments);
}

void PackTile::launch(KernelRecipe recipe, const PackGrid& grid, const Arguments& rest) {
  recipe.defines.push_back({"UNROLL", grid.unroll});
  launch(std::move(recipe), grid.spans, grid.group, Arguments{Uint(packs()), Uint(grid.share)} + rest);
}

void PackTile::release() {
  bindings_.clear();
  tile_.commit();
}

}  // namespace tilecl::detail
