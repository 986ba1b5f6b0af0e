#include <algorithm>
#include <tilecl/kernel.hpp>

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

std::size_t common_axis(const Blocks& blocks) {
  const Array& first = blocks.arrays[0];
  const std::size_t axis = normal_axis("blocks", blocks.axis, first.shape().size());
  for (const Array& x : blocks.arrays) {
    check_engine("blocks", x, engine_of(first));
    if (normal_axis("blocks", blocks.axis, x.shape().size()) != axis ||
        x.shape()[axis] != first.shape()[axis])
      refuse("blocks: the shapes {} and {} differ along axis {}", shape_text(first.shape()),
             shape_text(x.shape()), blocks.axis);
    if (times_named(blocks, x) > 1) refuse("blocks: an array is named twice");
  }
  return axis;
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

void for_each_block(const Blocks& blocks, const std::function<void(std::int64_t start)>& work) {
  if (blocks.arrays.empty()) refuse("blocks: name at least one array");
  if (blocks.halo < 0) refuse("blocks: the halo {} is negative", blocks.halo);
  const std::size_t axis = common_axis(blocks);
  const std::shared_ptr<Engine> engine = engine_of(blocks.arrays[0]);
  engine->locked([&] {
    if (BlockCheck::current(*engine) != nullptr) refuse("blocks do not nest");
    std::vector<Array> arrays(blocks.arrays.begin(), blocks.arrays.end());
    const BlockCut cut = plan_blocks(arrays, axis, blocks.halo);
    if (cut.rows == arrays[0].shape()[axis]) {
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
