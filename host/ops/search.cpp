#include <algorithm>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/order.hpp>
#include <tilecl/reshape.hpp>
#include <tilecl/select.hpp>

#include "host/array/evaluate.hpp"
#include "host/array/fuse.hpp"
#include "host/array/pack_pass.hpp"
#include "host/array/shape.hpp"
#include "host/ops/key_order.hpp"

// Searches in sorted lines, and the sets that are built on them.
namespace tilecl {

using namespace detail;

namespace {

DType common_type(const Array& a, const Array& b) {
  return engine_of(a)->by_default(promote(a.dtype(), b.dtype()));
}

Array sorted_line(const Array& x) { return sort(x, {.axis = std::nullopt}); }

/// For each item after the first, whether it differs from the one before.
Array changes(const Array& sorted) { return sorted[Slice{1}] != sorted[Slice{0, -1}]; }

}  // namespace

Array searchsorted(const Array& sorted, const Operand& values, Side side) {
  if (sorted.ndim() != 1)
    refuse("searchsorted: the sorted array has to be a line, not of shape {}", shape_text(sorted.shape()));
  const Array given = values.array() != nullptr ? *values.array() : full(sorted.context(), {}, values);
  const Array keys = cast(given, common_type(sorted, given));
  const Array table = cast(sorted, keys.dtype());
  const KeyOrder order("searchsorted", keys.dtype(), false);
  const std::shared_ptr<Engine>& engine = engine_of(sorted);
  check_engine("searchsorted", keys, engine);
  return engine->locked([&] {
    if (engine->is_dry()) return uninitialised(engine, keys.shape(), DType::int64);
    // Each chunk of the table adds its own count.
    const Storage& storage = *whole_storage(table);
    storage.restore_chunks();
    Array found = zeros(sorted.context(), keys.shape(), DType::int64);
    for (std::int64_t chunk = 0; chunk < storage.chunk_count(); ++chunk) {
      const Array next = uninitialised(engine, keys.shape(), DType::int64);
      for_each_tile(*engine, in_c_order(keyed("searchsorted", found, keys), whole_storage(next)),
                    [&](PackTile& tile) {
                      const KernelRecipe recipe{.name = "search", .preamble = order.preamble()};
                      tile.launch(recipe, tile.map_grid(), [&](runtime::Arguments& arguments) {
                        order.add_flip(arguments);
                        arguments.add<std::uint32_t>(side == Side::right);
                        arguments.add(storage.chunk(chunk).read_on(tile.device));
                        arguments.add<std::uint32_t>(
                            std::min(storage.chunk_items(), table.size() - chunk * storage.chunk_items()));
                      });
                    });
      found = next;
    }
    return found;
  });
}

Array unique(const Array& x) {
  const Array sorted = sorted_line(x);
  return concatenate({sorted[Slice{0, 1}], sorted[Slice{1}][changes(sorted) & ~isnan(sorted[Slice{0, -1}])]});
}

std::pair<Array, Array> unique_counts(const Array& x) {
  const Array sorted = sorted_line(x);
  const Context context = x.context();
  if (x.size() == 0) return {sorted, zeros(context, {0}, DType::int64)};
  const Array bounds = concatenate(
      {zeros(context, {1}, DType::int64), flatnonzero(changes(sorted)) + 1, full(context, {1}, x.size())});
  return {sorted[bounds[Slice{0, -1}]], bounds[Slice{1}] - bounds[Slice{0, -1}]};
}

Array isin(const Array& x, const Array& candidates) {
  // No type holds both int64 and uint64, but equal ones are never negative.
  const bool are_integers = !is_inexact(x.dtype()) && !is_inexact(candidates.dtype());
  if (are_integers && is_inexact(promote(x.dtype(), candidates.dtype())))
    return (x >= 0) & isin(cast(x, DType::uint64), cast(candidates[candidates >= 0], DType::uint64));
  const DType dtype = common_type(x, candidates);
  const Array sorted = sorted_line(cast(candidates, dtype));
  if (sorted.size() == 0) return zeros_like(x, DType::boolean);
  return sorted[minimum(searchsorted(sorted, x), sorted.size() - 1)] == cast(x, dtype);
}

Array intersect1d(const Array& a, const Array& b) {
  const Array distinct = unique(cast(a, common_type(a, b)));
  return distinct[isin(distinct, b)];
}

}  // namespace tilecl
