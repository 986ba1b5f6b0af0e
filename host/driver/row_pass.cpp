#include "host/driver/row_pass.hpp"

#include "host/driver/fold_kernel.hpp"
#include "host/driver/tile.hpp"
#include "host/driver/tile_turns.hpp"

namespace tilecl::detail {

void fold_rows(Engine& engine, const Fold& fold, std::span<const std::shared_ptr<Storage>> results) {
  const Domain& domain = fold.domain;
  with_communicator(engine, [&](const Communicator& communicator) {
    std::vector<FoldKernel> kernels;
    for (const auto& device : engine.devices()) kernels.emplace_back(*device, fold);
    Tiler tiler = tiler_for(engine, communicator, fold.expression, domain);
    align_to_packs(tiler, kernels[0].form());
    add_targets(tiler, fold.expression, domain, fold.targets);
    for (const std::shared_ptr<Storage>& result : results)
      tiler.operands.push_back(tile_operand(*result, fold.numbers()));

    const auto run_tile = [&](std::size_t device, const Box& box) {
      Tile tile(engine, *engine.devices()[device]);
      std::vector<Binding> bindings = tile.fetch_inputs(fold.expression, domain, box);
      tile.open_targets(bindings, fold.targets, domain, box);
      std::vector<FoldDestination> destinations;
      for (const std::shared_ptr<Storage>& result : results) {
        const Binding opened = tile.open(result, fold.numbers(), box, domain.extents);
        destinations.push_back({nullptr, opened.buffer, opened.layout.offset});
      }
      kernels[device].launch_rows(box.extents, bindings, destinations);
      tile.commit();
    };
    TileTurns turns(engine, communicator, fold.expression, domain, 0);
    std::vector<Cut> cuts(domain.extents.size(), Cut::split);
    cuts.back() = Cut::keep;
    tiler.walk(domain.whole(), cuts, [&](const Box& next) {
      const Owner owner = turns.owner_by_input(next);
      turns.add(next, owner, [&, device = owner.device](const Box& box) { run_tile(device, box); });
    });
    turns.finish();
  });
}

}  // namespace tilecl::detail
