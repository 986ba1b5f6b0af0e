#include "host/array/map_pass.hpp"

#include <deque>
#include <map>
#include <numeric>

#include "host/array/map_kernel.hpp"
#include "host/array/schedule.hpp"
#include "host/array/shape.hpp"
#include "host/array/tile.hpp"

namespace tilecl::detail {
namespace {

Domain map_domain(const Expression& expression, const Layout& target) {
  Domain domain{expression.shape, {}, std::vector<bool>(expression.shape.size())};
  for (const Input& input : expression.inputs) domain.layouts.push_back(input.layout);
  domain.layouts.push_back(target);
  std::vector<std::size_t> order(expression.shape.size());
  std::iota(order.begin(), order.end(), 0);
  return collapse(domain, order);
}

/// `open` binds a tile's target, and `close` follows its kernel. A tile belongs to the owner of its target.
template <class Open, class Close>
void map_tiles(Engine& engine, const Expression& expression, const Domain& domain, const TileOperand& target,
               Open open, Close close) {
  std::vector<MapKernel> kernels;
  Tiler tiler = tiler_for(engine, expression, domain);
  for (const auto& device : engine.devices())
    suit(tiler, kernels.emplace_back(*device, expression, domain).form());
  tiler.operands.push_back(target);

  Schedule schedule(engine, expression, domain, count_items(domain.extents) * target.item_bytes);
  tiler.walk(domain.whole(), std::vector(domain.extents.size(), Cut::split), [&](const Box& next) {
    const std::size_t owner =
        schedule.owner(span_of(*target.layout, next).low / engine.chunk_items(expression.dtype()));
    schedule.add(next, owner, [&, owner, side = schedule.takes_side_queue(owner)](const Box& box) {
      runtime::Device& device = *engine.devices()[owner];
      Tile tile(engine, device);
      std::vector<Binding> bindings = tile.fetch_inputs(expression, domain, box);
      bindings.push_back(open(tile, device, box));
      kernels[owner].launch(box.extents, bindings, side);
      close(tile, device, box, bindings.back());
    });
  });
  schedule.finish();
}

/// A tile's items on their way to the host.
struct Departure {
  runtime::Buffer buffer;
  std::unique_ptr<runtime::Transfer> transfer;
};

}  // namespace

void map_into(Engine& engine, const Expression& expression, const std::shared_ptr<Storage>& target,
              const Layout& layout) {
  if (engine.is_dry() || count_items(expression.shape) == 0) return;
  const Domain domain = map_domain(expression, layout);
  map_tiles(
      engine, expression, domain, tile_operand(*target, domain.layouts.back()),
      [&](Tile& tile, runtime::Device&, const Box& box) {
        return tile.open(target, domain.layouts.back(), box);
      },
      [](Tile& tile, runtime::Device&, const Box&, const Binding&) { tile.commit(); });
}

void map_to_host(Engine& engine, const Expression& expression, const runtime::Drain& drain) {
  const Domain domain = map_domain(expression, dense_layout(expression.shape));
  const Layout& flat = domain.layouts.back();
  const std::int64_t bytes = item_bytes(expression.dtype());
  std::map<const runtime::Device*, std::deque<Departure>> departures;
  const auto wait_until = [](std::deque<Departure>& queue, std::size_t left) {
    for (; queue.size() > left; queue.pop_front()) queue.front().transfer->wait();
  };
  map_tiles(
      engine, expression, domain, {&flat, bytes},
      [&](Tile&, runtime::Device& device, const Box& box) {
        return Binding{device.allocate(count_items(box.extents) * bytes), dense_layout(box.extents)};
      },
      [&](Tile&, runtime::Device& device, const Box& box, const Binding& result) {
        // Tiles are cut from the outermost axis in, so each is one run of the flat order.
        const std::uint64_t start = span_of(flat, box).low * bytes;
        const auto shifted = [&drain, start](std::uint64_t at, std::span<const std::byte> piece) {
          drain(start + at, piece);
        };
        departures[&device].push_back(
            {result.buffer, device.download(result.buffer, 0, count_items(box.extents) * bytes, shifted)});
        wait_until(departures[&device], 2);
      });
  for (auto& entry : departures) wait_until(entry.second, 0);
}

}  // namespace tilecl::detail
