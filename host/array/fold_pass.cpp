#include "host/array/fold_pass.hpp"

#include <algorithm>
#include <numeric>

#include "host/array/fold_kernel.hpp"
#include "host/array/pending_result.hpp"
#include "host/array/shape.hpp"
#include "host/array/tile.hpp"

namespace tilecl::detail {
namespace {

/// More outputs than this are merged and finished on the device.
constexpr std::int64_t most_host_outputs = 32;

/// The axes from the one with the longest strides in memory to the one with the shortest.
std::vector<std::size_t> memory_order(const Expression& expression) {
  std::vector<std::int64_t> distance(expression.shape.size());
  for (const Input& input : expression.inputs) {
    for (std::size_t axis = 0; input.storage && axis < distance.size(); ++axis) {
      distance[axis] += std::abs(input.layout.strides[axis]);
    }
  }
  std::vector<std::size_t> order(distance.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t axis) { return std::pair(-distance[axis], axis); });
  return order;
}

/// Counts through the chosen axes, taken in `order`, and stands still along the others.
Layout counting(const Shape& shape, const std::vector<std::size_t>& order, const std::vector<bool>& reduced,
                bool chosen) {
  Layout layout{0, std::vector<std::int64_t>(shape.size())};
  std::int64_t stride = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    if (reduced[*axis] != chosen) continue;
    layout.strides[*axis] = stride;
    stride *= shape[*axis];
  }
  return layout;
}

/// The domain's last layout numbers the outputs.
class FoldPass {
 public:
  FoldPass(const std::shared_ptr<Engine>& engine, const Expression& expression, Domain domain,
           const Reducer& reducer)
      : engine_(engine),
        device_(engine->main_device()),
        expression_(expression),
        domain_(std::move(domain)),
        reducer_(reducer),
        kernel_(device_, expression, domain_, reducer),
        tiler_(tiler_for(*engine, expression, domain_, kernel_.form())) {}

  std::shared_ptr<Storage> run(std::int64_t outputs) {
    std::shared_ptr<PendingResult> pending;
    if (outputs <= most_host_outputs) pending = std::make_shared<PendingResult>(reducer_, outputs);
    const auto result = std::make_shared<Storage>(engine_, reducer_.result, outputs, pending);
    tiler_.operands.push_back(tile_operand(*result, numbers()));
    tiler_.operands.back().item_bytes = std::max(reducer_.state_bytes, item_bytes(reducer_.result));

    // First the outputs are cut into blocks, then each block's reduction into tiles.
    std::vector<Cut> into_blocks;
    for (const bool reduced : domain_.reduced) {
      into_blocks.push_back(reduced ? Cut::probe : Cut::split);
      into_tiles_.push_back(reduced ? Cut::split : Cut::keep);
    }
    tiler_.walk(domain_.whole(), into_blocks, [&](Box block) {
      for (std::size_t axis = 0; axis < block.extents.size(); ++axis) {
        if (domain_.reduced[axis]) block.extents[axis] = domain_.extents[axis];
      }
      pending ? finish_on_host(block, *pending) : finish_on_device(block, result);
    });
    return result;
  }

 private:
  const Layout& numbers() const { return domain_.layouts.back(); }

  runtime::Buffer states(std::int64_t count) { return device_.allocate(count * reducer_.state_bytes); }

  void finish_on_host(const Box& block, PendingResult& pending) {
    const std::int64_t outputs = kernel_.outputs(block.extents);
    tiler_.walk(block, into_tiles_, [&](const Box& box) {
      Tile tile(*engine_, device_);
      const std::vector<Binding> inputs = tile.fetch_inputs(expression_, domain_, box);
      const FoldGrid grid = kernel_.grid(box.extents, engine_->chunk_bytes());
      const runtime::Buffer partials = states(grid.splits * outputs);
      kernel_.launch(box.extents, grid, inputs, {partials});
      pending.add({device_.read_later(partials, grid.splits * outputs * reducer_.state_bytes),
                   span_of(numbers(), block).low, outputs});
    });
  }

  void finish_on_device(const Box& block, const std::shared_ptr<Storage>& result) {
    const std::int64_t outputs = kernel_.outputs(block.extents);
    std::int64_t items_left = count_items(block.extents);
    runtime::Buffer earlier;
    tiler_.walk(block, into_tiles_, [&](const Box& box) {
      items_left -= count_items(box.extents);
      Tile tile(*engine_, device_);
      std::vector<Binding> inputs = tile.fetch_inputs(expression_, domain_, box);
      FoldTarget target;
      if (items_left == 0) {
        const Binding results = tile.open(result, numbers(), block);
        target = {nullptr, results.buffer, results.layout.offset};
      } else {
        target = {earlier ? earlier : states(outputs)};
      }
      const FoldGrid grid = kernel_.grid(box.extents, engine_->chunk_bytes());
      if (grid.splits == 1 && !earlier) {
        kernel_.launch(box.extents, grid, inputs, target);
      } else {
        const runtime::Buffer partials = states(grid.splits * outputs);
        kernel_.launch(box.extents, grid, inputs, {partials});
        kernel_.merge(outputs, grid.splits, partials, earlier, target);
      }
      inputs.clear();
      tile.commit();
      earlier = target.states;
    });
  }

  const std::shared_ptr<Engine>& engine_;
  runtime::Device& device_;
  const Expression& expression_;
  Domain domain_;
  const Reducer& reducer_;
  FoldKernel kernel_;
  Tiler tiler_;
  std::vector<Cut> into_tiles_;
};

Array fold_locked(const Array& x, const std::vector<bool>& reduced, const Reducer& reducer) {
  const std::shared_ptr<Engine>& engine = engine_of(x);
  Expression expression = Handles::node(x)->expression;
  const std::vector<std::size_t> order = memory_order(expression);

  // Outputs are stored in the order in which the input holds them, and the result is a view of that.
  const Layout numbers = counting(x.shape(), order, reduced, false);
  Shape shape;
  Input result;
  for (std::size_t axis = 0; axis < reduced.size(); ++axis) {
    if (reduced[axis]) continue;
    shape.push_back(x.shape()[axis]);
    result.layout.strides.push_back(numbers.strides[axis]);
  }
  if (x.size() == 0)
    return make_array(engine, Expression::constant(shape, reducer.host_states(1)->finish(0)));

  if (reducer.takes_position) {
    std::vector<std::size_t> c_order = order;
    std::ranges::sort(c_order);
    expression.inputs.push_back({nullptr, counting(x.shape(), c_order, reduced, true)});
  }
  Domain domain{x.shape(), {}, reduced};
  for (const Input& input : expression.inputs) domain.layouts.push_back(input.layout);
  domain.layouts.push_back(numbers);
  result.storage =
      engine->is_dry()
          ? std::make_shared<Storage>(engine, reducer.result, count_items(shape))
          : FoldPass(engine, expression, collapse(domain, order), reducer).run(count_items(shape));
  return make_array(engine, Expression::load(std::move(shape), std::move(result)));
}

}  // namespace

Array fold(const Array& x, const std::vector<bool>& reduced, const Reducer& reducer) {
  return engine_of(x)->locked([&] { return fold_locked(x, reduced, reducer); });
}

}  // namespace tilecl::detail
