#include "host/passes/tile_walk.hpp"

#include <algorithm>

namespace tilecl::detail {
namespace {

KernelForm form_of(const PackWork& work, const runtime::Device& device) {
  KernelForm form{.targets = work.target ? 1U : 0U};
  for (std::size_t axis = 0; axis < work.domain.extents.size(); ++axis)
    (axis == work.row_axis ? form.outer : form.inner).push_back(axis);
  return with_lanes(std::move(form), work.expression, work.domain, device.tuning(), work.lanes);
}

}  // namespace

TileWalk::TileWalk(Engine& engine, const Communicator& communicator, const PackWork& work)
    : engine_(engine),
      communicator_(communicator),
      work_(work),
      tiler_(tiler_for(engine, communicator, work.expression, work.domain)),
      target_(work.target ? tile_operand(*work.target, work.domain.layouts.back()) : TileOperand{}),
      scratch_(dense_layout(work.domain.extents)),
      turns_(engine, communicator, work.expression, work.domain,
             work.target ? work.target->size() * item_bytes(work.target->dtype()) : 0) {
  communicator.note(work.preamble);
  forms_.reserve(engine.devices().size());
  for (const auto& device : engine.devices())
    align_to_packs(tiler_, forms_.emplace_back(form_of(work, *device)));
  if (work.target) tiler_.operands.push_back(target_);
  if (work.row_axis) scratch_.strides[*work.row_axis] = 0;
  if (work.scratch_bytes > 0) tiler_.operands.push_back({&scratch_, work.scratch_bytes});
}

void TileWalk::run(const Visit& visit, Relay* relay) {
  const auto add = [&](const Box& next) {
    const Owner owner = owner_of(next);
    const auto run_tile = [&, device = owner.device](const Box& box) {
      PackTile tile(engine_, *engine_.devices()[device], work_, forms_[device], box);
      visit(tile);
      tile.release();
    };
    turns_.add(next, owner, run_tile, [&, rank = owner.rank] {
      if (relay != nullptr) relay->reach(communicator_, rank);
    });
  };
  // A relay has to see every turn.
  const std::optional<Ownership> dealt = relay == nullptr ? deal() : std::nullopt;
  dealt ? turns_.walk_own(tiler_, *dealt, add) : walk(add);
  turns_.finish();
}

std::optional<Ownership> TileWalk::deal() {
  if (work_.row_axis) return std::nullopt;
  if (!work_.target) return turns_.deal(tiler_, nullptr, 0);
  std::optional<Ownership> found = turns_.deal(tiler_, &target_, work_.target->chunk_items());
  if (found) work_.target->distribution().expect_writes(*found);
  return found;
}

// With rows, it first cuts bands of columns that fit, and then goes down each.
void TileWalk::walk(const Tiler::Visit& visit) const {
  const Domain& domain = work_.domain;
  std::vector<Cut> into_tiles(domain.extents.size(), Cut::split);
  if (!work_.row_axis) return tiler_.walk(domain.whole(), into_tiles, visit);
  const auto leading = static_cast<std::ptrdiff_t>(*work_.row_axis + 1);
  std::fill(into_tiles.begin() + leading, into_tiles.end(), Cut::keep);
  if (work_.keeps_rows_whole) return tiler_.walk(domain.whole(), into_tiles, visit);
  // A band that stopped at a chunk's end would split every row between ranks.
  Tiler across = tiler_;
  if (communicator_.size() > 1) across.ignore_chunks();
  tiler_.walk_in_bands(across, domain.whole(), *work_.row_axis + 1, visit);
}

Owner TileWalk::owner_of(const Box& box) {
  return work_.target ? turns_.owner_by_target(box, target_, work_.target->chunk_items())
                      : turns_.owner_by_input(box);
}

}  // namespace tilecl::detail
