#include "host/ops/user/blocks.hpp"

#include <algorithm>
#include <tuple>

#include "host/core/shape.hpp"
#include "host/ops/index/indexing.hpp"
#include "host/ops/user/block_check.hpp"
#include "host/passes/block_pass.hpp"

namespace tilecl {

using namespace detail;

namespace {

std::ptrdiff_t times_named(const Blocks& blocks, const Array& x) {
  return std::ranges::count(blocks.arrays, &x, [](const Array& named) { return &named; });
}

void assign(const Blocks& blocks, const std::vector<Array>& values) {
  for (std::size_t at = 0; at < values.size(); ++at) blocks.arrays[at].get() = values[at];
}

/// Lets the caller's arrays stand for the parts while `work` runs.
BlockEffect run_block(const Blocks& blocks, BlockCheck& check, std::vector<Array>& parts, std::int64_t start,
                      const std::function<void(std::int64_t)>& work) {
  Engine& engine = *engine_of(parts[0]);
  assign(blocks, parts);
  try {
    engine.unlocked([&] {
      const BlockCheck::Block block(check, start);
      work(start);
    });
  } catch (const Error& error) {
    throw Error(error.kind(),
                fmt::format("the block of {} from {} on: {}",
                            parts[0].shape()[normal_axis("blocks", blocks.axis, parts[0].ndim())], start,
                            error.what()));
  }
  BlockEffect effect{{}, check.wrote_others()};
  for (std::size_t at = 0; at < parts.size(); ++at) {
    const Array& now = blocks.arrays[at];
    if (now.shape() != parts[at].shape() || now.dtype() != parts[at].dtype())
      refuse("a block has to keep its shape and type");
    // `parts` still refers to the old items, so a write has made a new array.
    effect.written.push_back(Handles::node(now) != Handles::node(parts[at]));
    parts[at] = now;
  }
  return effect;
}

}  // namespace

std::pair<std::size_t, std::int64_t> detail::shortest_rows(const Blocks& blocks) {
  if (blocks.arrays.empty()) refuse("blocks: name at least one array");
  const Array& first = blocks.arrays[0];
  const std::size_t axis = normal_axis("blocks", blocks.axis, first.shape().size());
  for (const Array& x : blocks.arrays) {
    check_engine("blocks", x, engine_of(first));
    if (normal_axis("blocks", blocks.axis, x.shape().size()) != axis)
      refuse("blocks: the shapes {} and {} differ along axis {}", shape_text(first.shape()),
             shape_text(x.shape()), blocks.axis);
    if (times_named(blocks, x) > 1) refuse("blocks: an array is named twice");
  }
  const Array& shortest =
      std::ranges::min(blocks.arrays, {}, [&](const Array& x) { return x.shape()[axis]; });
  const std::int64_t least = shortest.shape()[axis];
  for (const Array& x : blocks.arrays) {
    if ((least > 0 ? x.shape()[axis] % least : x.shape()[axis]) != 0)
      refuse("blocks: the shapes {} and {} differ along axis {}, and not in a whole ratio",
             shape_text(shortest.shape()), shape_text(x.shape()), blocks.axis);
  }
  return {axis, least};
}

void for_each_block(const Blocks& blocks, const std::function<void(std::int64_t start)>& work) {
  if (blocks.halo < 0) refuse("blocks: the halo {} is negative", blocks.halo);
  if (blocks.multiple < 1 || blocks.most_rows.value_or(1) < 1)
    refuse("blocks: `multiple` and `most_rows` have to be positive");
  std::size_t axis = 0;
  std::int64_t rows = 0;
  std::tie(axis, rows) = shortest_rows(blocks);
  const std::shared_ptr<Engine> engine = engine_of(blocks.arrays[0]);
  engine->locked([&] {
    if (BlockCheck::current(*engine) != nullptr) refuse("blocks do not nest");
    std::vector<Array> arrays(blocks.arrays.begin(), blocks.arrays.end());
    const BlockCut cut = plan_blocks(arrays, axis, blocks.halo, blocks.multiple, blocks.most_rows);
    if (cut.first_rows() == rows) {
      arrays.clear();
      return engine->unlocked([&] { work(0); });
    }

    BlockCheck check(blocks, axis);
    // Whether it succeeds or not, the names stand for whole arrays again.
    const std::shared_ptr<void> at_end(nullptr, [&](void* /*nothing*/) { assign(blocks, arrays); });
    arrays = map_blocks(arrays, cut, [&](std::vector<Array>& parts, std::int64_t start) {
      return run_block(blocks, check, parts, start, work);
    });
  });
}

}  // namespace tilecl
