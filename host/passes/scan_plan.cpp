#include "host/passes/scan_plan.hpp"

namespace tilecl::detail {
namespace {

ScanPlan plan_of_line(int rank, const Tiler& tiler, const Deal& deal) {
  ScanPlan plan;
  plan.chains.push_back({deal.parts.count, std::bind_front(&Deal::owner, deal), deal.parts_of(rank)});
  for (const std::int64_t part : plan.chains[0].own) {
    std::vector<Box>& tiles = plan.pieces.emplace_back();
    tiler.walk_run({deal.parts.extent}, deal.parts[part], [&](const Box& box) { tiles.push_back(box); });
  }
  return plan;
}

}  // namespace

ScanPlan plan_scan(const Communicator& communicator, TileWalk& walk, const Shape& extents, std::size_t axis) {
  const std::optional<Ownership> owners_of_line = extents.size() == 1 ? walk.deal() : std::nullopt;
  if (const Deal* deal = owners_of_line ? owners_of_line->as_deal() : nullptr)
    return plan_of_line(communicator.rank(), walk.tiler(), *deal);
  ScanPlan plan;
  std::vector<int> owners;
  std::vector<std::int64_t> own;
  walk.walk([&](const Box& box) {
    const int rank = walk.owner_of(box).rank;
    const bool starts_piece = owners.empty() || owners.back() != rank;
    if (starts_piece) owners.push_back(rank);
    if (rank == communicator.rank()) {
      if (starts_piece) {
        own.push_back(std::ssize(owners) - 1);
        plan.pieces.emplace_back();
      }
      plan.pieces.back().push_back(box);
    }
    if (box.first[axis] + box.extents[axis] < extents[axis]) return;
    const std::int64_t count = std::ssize(owners);
    plan.chains.push_back({count,
                           [all = std::exchange(owners, {})](std::int64_t piece) { return all[piece]; },
                           std::exchange(own, {})});
  });
  return plan;
}

}  // namespace tilecl::detail
