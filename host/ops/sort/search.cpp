#include "host/ops/sort/search.hpp"

#include <algorithm>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/order.hpp>
#include <tilecl/reshape.hpp>
#include <tilecl/scan.hpp>
#include <tilecl/select.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/inference.hpp"
#include "host/ops/index/routers.hpp"
#include "host/ops/sort/key_order.hpp"

// Searches in sorted lines, and the sets that are built on them.
namespace tilecl {

using namespace detail;

namespace {

DType common_type(const Array& a, const Array& b) {
  return engine_of(a)->precision().by_default(promote(a.dtype(), b.dtype()));
}

/// No type holds both int64 and uint64.
bool mixes_signs(const Array& a, const Array& b) {
  return !is_inexact(a.dtype()) && !is_inexact(b.dtype()) && is_inexact(promote(a.dtype(), b.dtype()));
}

Array sorted_line(std::string_view function, const Array& x) {
  check_not_complex(function, x.dtype());
  return sort(x, {.axis = std::nullopt});
}

/// For each item after the first, whether it differs from the one before.
Array changes(const Array& sorted) { return sorted[Slice{1}] != sorted[Slice{0, -1}]; }

/// Each window adds its own count, in a pass over all the keys. No key sorts before the items that precede
/// them.
Array search_in(const Storage& table, const Array& keys, Side side, const Windows& windows) {
  const KeyOrder order("searchsorted", keys.dtype(), false);
  const std::shared_ptr<Engine>& engine = engine_of(keys);
  Array found = full(keys.context(), keys.shape(), windows.range.first, DType::int64);
  for (std::int64_t number = 0; number < windows.count(); ++number) {
    const Window window = windows[number];
    const Array next = uninitialised(engine, keys.shape(), DType::int64);
    for_each_tile(*engine, in_c_order(keyed("searchsorted", found, keys), whole_storage(next)),
                  [&](PackTile& tile) {
                    tile.launch({.name = "sort/search", .preamble = order.preamble()}, tile.map_grid(),
                                {order.flip(), Uint(side == Side::right),
                                 read_window(table, window, tile.device).buffer, Uint(window.size)});
                  });
    found = next;
  }
  return found;
}

/// Routing the keys then costs less than a pass over them for each window.
bool are_both_large(const Array& table, const Array& keys) {
  constexpr std::int64_t most_passes = 12;
  const std::int64_t window = engine_of(table)->plan().chunk_items(table.dtype());
  return table.size() > most_passes * window && keys.size() > window;
}

Array searched(const Array& sorted, const Array& keys, Side side) {
  const Storage& table = *whole_storage(sorted);
  const Windows windows = Windows::of(table);
  if (!are_both_large(sorted, keys)) return search_in(table, keys, side, windows);
  const auto search = [&](const Array& routed, Window window) {
    return search_in(table, routed, side, windows.within(window));
  };
  const Router router = router_by_search(sorted, side == Side::right);
  return reshape(routed_answers(router, reshape(keys, {-1}), windows, DType::int64, search), keys.shape());
}

/// A plain number takes the table's type if that can stand for it.
Array as_keys(const Array& table, const Operand& values) {
  if (values.array() != nullptr) return *values.array();
  const bool suits =
      kind_of(*values.number()) <= kind_of(table.dtype()) && fits(*values.number(), table.dtype());
  return full(table.context(), {}, values, suits ? std::optional(table.dtype()) : std::nullopt);
}

/// Integers of two signs have exact ways of their own.
bool rounds_beside_floats(const Array& integers, const Array& other) {
  return is_inexact(other.dtype()) && rounds_beside(integers, other);
}

}  // namespace

Array detail::search_sorted(const Array& sorted, const Split& values, Side side) {
  const Array goes_before = side == Side::left ? values.excess <= 0 : values.excess < 0;
  return where(goes_before, searchsorted(sorted, values.whole, Side::left),
               searchsorted(sorted, values.whole, Side::right));
}

// Among the items that are nearest to a value, their excess decides.
Array detail::search_sorted(const Split& sorted, const Array& values, Side side) {
  const Array first = searchsorted(sorted.whole, values, Side::left);
  const Array end = searchsorted(sorted.whole, values, Side::right);
  const Array comes_before = side == Side::left ? sorted.excess < 0 : sorted.excess <= 0;
  const Array counts = concatenate({zeros(values.context(), {1}, DType::int64), cumsum(comes_before)});
  return first + counts[end] - counts[first];
}

Array detail::is_in(const Array& x, const Split& candidates) {
  if (candidates.whole.size() == 0) return zeros_like(x, DType::boolean);
  // The largest of the whole candidates stands in for the others.
  const Array is_whole = candidates.excess == 0;
  const Array largest = max(where(is_whole, candidates.whole, min(candidates.whole)));
  return any(is_whole) & isin(x, where(is_whole, candidates.whole, largest));
}

Array detail::is_in(const Split& x, const Array& candidates) {
  return (x.excess == 0) & isin(x.whole, candidates);
}

Array detail::intersection(const Array& a, const Split& b) {
  const Array distinct = unique(a);
  return as_floats(distinct[is_in(distinct, b)]);
}

Array searchsorted(const Array& sorted, const Operand& values, Side side) {
  if (sorted.ndim() != 1)
    refuse("searchsorted: the sorted array has to be a line, not of shape {}", shape_text(sorted.shape()));
  if (values.number() != nullptr && rounds_beside(sorted, values))
    return search_sorted(sorted, split(values, sorted), side);
  const Array given = as_keys(sorted, values);
  const std::shared_ptr<Engine>& engine = engine_of(sorted);
  check_engine("searchsorted", given, engine);
  if (rounds_beside_floats(sorted, given)) return search_sorted(sorted, split(given, sorted), side);
  if (rounds_beside_floats(given, sorted)) return search_sorted(split(sorted, given), given, side);
  if (mixes_signs(sorted, given)) {
    if (is_unsigned(sorted.dtype()))
      return where(given < 0, 0, searchsorted(sorted, cast(given, DType::uint64), side));
    return where(given > INT64_MAX, sorted.size(), searchsorted(sorted, cast(given, DType::int64), side));
  }
  const Array keys = cast(given, common_type(sorted, given));
  const Array table = cast(sorted, keys.dtype());
  check_not_complex("searchsorted", keys.dtype());
  return inferred(engine, keys.shape(), DType::int64, [&] { return searched(table, keys, side); });
}

Array unique(const Array& x) {
  const Array sorted = sorted_line("unique", x);
  return concatenate({sorted[Slice{0, 1}], sorted[Slice{1}][changes(sorted) & ~isnan(sorted[Slice{0, -1}])]});
}

std::pair<Array, Array> unique_counts(const Array& x) {
  const Array sorted = sorted_line("unique_counts", x);
  const Context context = x.context();
  if (x.size() == 0) return {sorted, zeros(context, {0}, DType::int64)};
  const Array bounds = concatenate(
      {zeros(context, {1}, DType::int64), flatnonzero(changes(sorted)) + 1, full(context, {1}, x.size())});
  return {sorted[bounds[Slice{0, -1}]], bounds[Slice{1}] - bounds[Slice{0, -1}]};
}

Array isin(const Array& x, const Array& candidates) {
  if (rounds_beside_floats(x, candidates)) return is_in(x, split(candidates, x));
  if (rounds_beside_floats(candidates, x)) return is_in(split(x, candidates), candidates);
  if (mixes_signs(x, candidates)) {
    const Array line = reshape(candidates, {-1});
    return (x >= 0) & isin(cast(x, DType::uint64), cast(line[line >= 0], DType::uint64));
  }
  const DType dtype = common_type(x, candidates);
  const Array sorted = sorted_line("isin", cast(candidates, dtype));
  if (sorted.size() == 0) return zeros_like(x, DType::boolean);
  if (are_both_large(sorted, x))
    return (searchsorted(sorted, x, Side::right) > searchsorted(sorted, x)) & ~isnan(x);
  return sorted[minimum(searchsorted(sorted, x), sorted.size() - 1)] == cast(x, dtype);
}

Array intersect1d(const Array& a, const Array& b) {
  if (rounds_beside_floats(a, b)) return intersection(a, split(b, a));
  if (rounds_beside_floats(b, a)) return intersection(b, split(a, b));
  const DType dtype = common_type(a, b);
  check_not_complex("intersect1d", dtype);
  const Array distinct = unique(mixes_signs(a, b) ? a : cast(a, dtype));
  return cast(distinct[isin(distinct, b)], dtype);
}

}  // namespace tilecl
