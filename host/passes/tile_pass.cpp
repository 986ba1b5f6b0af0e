#include "host/passes/tile_pass.hpp"

#include <algorithm>

#include "host/codegen/cost.hpp"
#include "host/codegen/vendor_paths.hpp"
#include "host/core/shape.hpp"
#include "host/driver/tile_turns.hpp"
#include "host/driver/tuning.hpp"
#include "host/passes/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

KernelForm form_of(const PackWork& work, const runtime::Device& device) {
  KernelForm form{.targets = work.target ? 1U : 0U};
  for (std::size_t axis = 0; axis < work.domain.extents.size(); ++axis)
    (axis == work.row_axis ? form.outer : form.inner).push_back(axis);
  return with_lanes(std::move(form), work.expression, work.domain, device.tuning(), work.lanes);
}

/// With rows, it first cuts bands of columns that fit, and then goes down each.
void walk(const Tiler& tiler, const Communicator& communicator, const PackWork& work,
          const Tiler::Visit& visit) {
  const Domain& domain = work.domain;
  std::vector<Cut> into_tiles(domain.extents.size(), Cut::split);
  if (!work.row_axis) return tiler.walk(domain.whole(), into_tiles, visit);
  const auto leading = static_cast<std::ptrdiff_t>(*work.row_axis + 1);
  std::fill(into_tiles.begin() + leading, into_tiles.end(), Cut::keep);
  if (work.keeps_rows_whole) return tiler.walk(domain.whole(), into_tiles, visit);
  // A band that stopped at a chunk's end would split every row between ranks.
  Tiler across = tiler;
  for (TileOperand& operand : across.operands) {
    if (communicator.size() > 1) operand.chunk_items = 0;
  }
  tiler.walk_in_bands(across, domain.whole(), *work.row_axis + 1, visit);
}

}  // namespace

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

void for_each_tile(Engine& engine, const PackWork& work, const std::function<void(PackTile&)>& visit,
                   Relay* relay) {
  const Domain& domain = work.domain;
  if (engine.is_dry() || count_items(domain.extents) == 0) return;
  with_communicator(engine, [&](const Communicator& communicator) {
    communicator.note(work.preamble);
    Tiler tiler = tiler_for(engine, communicator, work.expression, domain);
    std::vector<KernelForm> forms;
    forms.reserve(engine.devices().size());
    for (const auto& device : engine.devices())
      align_to_packs(tiler, forms.emplace_back(form_of(work, *device)));
    const TileOperand target =
        work.target ? tile_operand(*work.target, domain.layouts.back()) : TileOperand{};
    if (work.target) tiler.operands.push_back(target);
    Layout scratch = dense_layout(domain.extents);
    if (work.row_axis) scratch.strides[*work.row_axis] = 0;
    if (work.scratch_bytes > 0) tiler.operands.push_back({&scratch, work.scratch_bytes});

    TileTurns turns(engine, communicator, work.expression, domain,
                    work.target ? work.target->size() * item_bytes(work.target->dtype()) : 0);
    walk(tiler, communicator, work, [&](const Box& next) {
      const Owner owner = work.target ? turns.owner_by_target(next, target, work.target->chunk_items())
                                      : turns.owner_by_input(next);
      const auto run = [&, device = owner.device](const Box& box) {
        PackTile tile(engine, *engine.devices()[device], work, forms[device], box);
        visit(tile);
        tile.release();
      };
      turns.add(next, owner, run, [&, rank = owner.rank] {
        if (relay != nullptr) relay->reach(communicator, rank);
      });
    });
    turns.finish();
  });
}

}  // namespace tilecl::detail
