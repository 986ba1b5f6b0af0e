#include "host/ops/index/select.hpp"

#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/reshape.hpp>
#include <tilecl/scan.hpp>
#include <tilecl/select.hpp>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/ops/index/bad_item.hpp"
#include "host/ops/index/indexing.hpp"
#include "host/passes/compaction_pass.hpp"
#include "host/passes/spans.hpp"

namespace tilecl {

using namespace detail;

namespace {

void compact(PackTile& tile, const runtime::Buffer& values, const runtime::Buffer& count) {
  const KernelRecipe recipe{"index/compact"};
  const std::int64_t bytes = item_bytes(tile.expression().dtype());
  run_spans(tile, {.recipe = recipe,
                   .aggregate_bytes = sizeof(std::uint32_t),
                   .held_bytes = bytes,
                   .staged_bytes = bytes,
                   .rest = {values, count}});
}

Array positions_of(const Array& x) { return addresses(engine_of(x), x.shape(), dense_layout(x.shape())); }

Array repeated_evenly(const Array& x, std::int64_t count, std::size_t axis) {
  if (count < 0) refuse("repeat: the count {} is negative", count);
  Shape shape = x.shape();
  shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(axis) + 1, count);
  const Array spread = full(x.context(), shape, x[along(axis + 1, NewAxis{})]);
  shape = x.shape();
  shape[axis] *= count;
  return reshape(spread, shape);
}

}  // namespace

Array detail::compacted(const Array& values, const Array& mask) {
  const std::shared_ptr<Engine>& engine = engine_of(values);
  return engine->locked([&] { return kept_items(engine, keyed("a mask", values, mask), compact); });
}

Array flatnonzero(const Array& x) { return compacted(positions_of(x), cast(x, DType::boolean)); }

Array take_along_axis(const Array& x, const Array& indexes, std::optional<int> axis) {
  const Array items = axis ? x : reshape(x, {x.size()});
  const std::size_t taken = normal_axis("take_along_axis", axis.value_or(0), items.shape().size());
  if (kind_of(indexes.dtype()) != Kind::integer || indexes.ndim() != items.ndim()) {
    refuse(
        "take_along_axis: the indexes have to be integers with as many axes as the shape {}, not {} with "
        "shape {}",
        shape_text(items.shape()), name_of(indexes.dtype()), shape_text(indexes.shape()));
  }
  std::vector<Index> index;
  for (std::size_t other = 0; other < items.shape().size(); ++other) {
    Shape shape(items.shape().size(), 1);
    shape[other] = items.shape()[other];
    index.emplace_back(other == taken ? indexes : addresses(engine_of(x), shape, dense_layout(shape)));
  }
  return items[index];
}

Array repeat(const Array& x, const Operand& counts, std::optional<int> axis) {
  Array items = axis ? x : reshape(x, {x.size()});
  const std::size_t repeated = normal_axis("repeat", axis.value_or(0), items.shape().size());
  const std::int64_t extent = items.shape()[repeated];
  const Array given =
      full(x.context(), counts.array() != nullptr ? counts.array()->shape() : Shape{}, counts);
  if (is_inexact(given.dtype()) || given.ndim() > 1 || (given.size() != 1 && given.size() != extent)) {
    refuse("repeat: the counts have to be one integer or {} of them, not {} with shape {}", extent,
           name_of(given.dtype()), shape_text(given.shape()));
  }
  const Array times = cast(given, DType::int64);
  if (times.size() == 1) return repeated_evenly(items, times.item<std::int64_t>(), repeated);
  if (extent == 0) return items;
  engine_of(x)->check_capacity(extent, DType::int64);
  const std::int64_t most = INT64_MAX / extent;
  if (const auto bad = first_true((times < 0) | (times > most)).item<std::int64_t>(); bad < extent)
    refuse("repeat: the count {} at position {} is negative or far too large", item_text(given, bad), bad);

  // Each position is marked where its repeats start, and the marks are then carried on.
  const Array ends = cumsum(times);
  const Array used = flatnonzero(times);
  Array sources = zeros(x.context(), {ends[-1].item<std::int64_t>()}, DType::int64);
  sources.assign({(ends - times)[used]}, used);
  return items[along(repeated, cummax(sources))];
}

}  // namespace tilecl
