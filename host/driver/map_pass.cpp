#include "host/driver/map_pass.hpp"

#include <algorithm>

#include "host/core/shape.hpp"
#include "host/driver/downloads.hpp"
#include "host/driver/map_kernel.hpp"
#include "host/driver/tile.hpp"
#include "host/driver/tile_turns.hpp"

namespace tilecl::detail {
namespace {

/// Strips of the target would each read a few items from every row of an input that is transposed along
/// `turned`. Squares read and write long runs.
void walk_in_squares(const Tiler& tiler, const Domain& domain, std::size_t turned, std::int64_t tile_items,
                     const Tiler::Visit& visit) {
  const std::int64_t side = square_side(tile_items);
  Tiler across = tiler;
  across.budget.items = std::max(side, tile_items / domain.extents[turned]);
  tiler.walk_in_bands(across, domain.whole(), turned + 1, visit);
}

/// `open` binds a tile's targets, and `close` follows its kernel. A tile belongs to its first target's owner.
/// Returns how the items were dealt to the ranks, if they were.
template <class Open, class Close>
std::optional<Ownership> map_tiles(Engine& engine, const Communicator& communicator,
                                   const Expression& expression, const Domain& domain,
                                   std::span<const TileOperand> targets, std::optional<std::size_t> turned,
                                   Open open, Close close) {
  std::vector<MapKernel> kernels;
  Tiler tiler = tiler_for(engine, communicator, expression, domain);
  if (turned && communicator.size() == 1) tiler.ignore_chunks();
  for (const auto& device : engine.devices())
    align_to_packs(tiler, kernels.emplace_back(*device, expression, domain).form());
  std::int64_t written_bytes = 0;
  for (const TileOperand& target : targets) {
    tiler.operands.push_back(target);
    written_bytes += count_items(domain.extents) * target.item_bytes;
  }

  TileTurns turns(engine, communicator, expression, domain, written_bytes);
  const std::int64_t chunk_items = engine.plan().chunk_items(expression.output_type(0));
  const auto add = [&](const Box& next) {
    const Owner chosen = turns.owner_by_target(next, targets[0], chunk_items);
    const std::size_t owner = chosen.device;
    const bool side = turns.takes_side_queue(chosen);
    turns.add(next, chosen, [&, owner, side](const Box& box) {
      runtime::Device& device = *engine.devices()[owner];
      Tile tile(engine, device);
      std::vector<Binding> bindings = tile.fetch_inputs(expression, domain, box);
      open(bindings, tile, device, box);
      kernels[owner].launch(box.extents, bindings, side);
      close(tile, device, box, bindings.back());
    });
  };
  std::optional<Ownership> owners = turned ? std::nullopt : turns.deal(tiler, targets.data(), chunk_items);
  if (owners) {
    turns.walk_own(tiler, *owners, add);
  } else if (turned) {
    walk_in_squares(tiler, domain, *turned, engine.plan().chunk_items(expression.dtype()), add);
  } else {
    tiler.walk(domain.whole(), std::vector(domain.extents.size(), Cut::split), add);
  }
  turns.finish();
  return owners;
}

}  // namespace

Domain map_domain(const Expression& expression, const Layout& target) {
  std::vector<Layout> layouts;
  layouts.reserve(expression.inputs.size() + 1);
  for (const Input& input : expression.inputs) layouts.push_back(input.layout);
  layouts.insert(layouts.end(), std::max<std::size_t>(expression.outputs.size(), 1), target);
  return collapse(expression.shape, std::move(layouts));
}

void map_into(Engine& engine, const Expression& expression, std::span<const std::shared_ptr<Storage>> targets,
              const Layout& layout) {
  if (engine.is_dry() || count_items(expression.shape) == 0) return;
  const Domain domain = map_domain(expression, layout);
  with_communicator(engine, [&](const Communicator& communicator) {
    Tiler written;
    add_targets(written, expression, domain, targets);
    const std::optional<Ownership> owners = map_tiles(
        engine, communicator, expression, domain, written.operands, std::nullopt,
        [&](std::vector<Binding>& bindings, Tile& tile, runtime::Device&, const Box& box) {
          tile.open_targets(bindings, targets, domain, box);
        },
        [](Tile& tile, runtime::Device&, const Box&, const Binding&) { tile.commit(); });
    if (owners) targets[0]->distribution().expect_writes(*owners);
  });
}

bool rounds_host_scalar(const Engine& engine, const Expression& expression) {
  const bool is_cast_to_half = expression.code.size() == 2 &&
                               expression.code[1].op == Instruction::Op::cast &&
                               is_half(expression.dtype()) && count_items(expression.shape) == 1;
  if (!is_cast_to_half || expression.inputs.size() != 1 || engine.is_dry() || engine.ranks() != nullptr)
    return false;
  const Input& input = expression.inputs[0];
  return input.storage && input.storage->is_host_scalar() && !input.extension;
}

void map_to_host(Engine& engine, const Expression& expression, const runtime::Sink& sink) {
  if (rounds_host_scalar(engine, expression)) {
    const Scalar rounded = cast(only_item(*expression.inputs[0].storage), expression.dtype());
    return sink(0, std::span(rounded.bytes).first(size_of(rounded.dtype)));
  }
  const Domain domain = map_domain(expression, dense_layout(expression.shape));
  const Layout& flat = domain.layouts.back();
  const std::int64_t bytes = item_bytes(expression.dtype());
  with_communicator(engine, [&](const Communicator& communicator) {
    Downloads downloads(2);
    map_tiles(
        engine, communicator, expression, domain, std::array{TileOperand{&flat, bytes}},
        transposed_axis(expression, domain, engine.plan().chunk_bytes() + 1),
        [&](std::vector<Binding>& bindings, Tile&, runtime::Device& device, const Box& box) {
          bindings.push_back({device.allocate(count_items(box.extents) * bytes), dense_layout(box.extents)});
        },
        [&](Tile&, runtime::Device& device, const Box& box, const Binding& result) {
          downloads.add(device, result.buffer, pack(flat, box).region, bytes, sink);
        });
    downloads.finish();
  });
}

void fetch_ahead(Engine& engine, const Expression& expression, std::size_t device) {
  if (count_items(expression.shape) == 0) return;
  const Domain domain = map_domain(expression, dense_layout(expression.shape));
  tiler_for(engine, Communicator(), expression, domain)
      .walk(domain.whole(), std::vector(domain.extents.size(), Cut::split), [&](const Box& box) {
        Tile(engine, *engine.devices()[device]).fetch_ahead(expression, domain, box);
      });
}

bool turns_large_input(const Engine& engine, const Expression& expression) {
  const auto is_chunked = [](const Input& input) {
    return input.storage && input.storage->chunk_count() > 1;
  };
  // Squares would have ranks write between each other's items.
  if (engine.is_dry() || engine.ranks() != nullptr || count_items(expression.shape) == 0 ||
      std::ranges::none_of(expression.inputs, is_chunked))
    return false;
  return transposed_axis(expression, map_domain(expression, dense_layout(expression.shape)),
                         engine.plan().memory_bytes / 2)
      .has_value();
}

}  // namespace tilecl::detail
