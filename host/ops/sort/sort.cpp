#include "host/ops/sort/sort.hpp"

#include <algorithm>
#include <numeric>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/order.hpp>
#include <tilecl/reshape.hpp>
#include <tilecl/select.hpp>

#include "host/core/shape.hpp"
#include "host/driver/agreement.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/inference.hpp"
#include "host/graph/reduction.hpp"
#include "host/graph/views.hpp"
#include "host/ops/group/segments.hpp"
#include "host/ops/sort/network_sort.hpp"
#include "host/ops/sort/radix_sort.hpp"
#include "host/ops/sort/selection.hpp"
#include "host/ops/sort/tuning.hpp"
#include "host/passes/block_pass.hpp"
#include "host/passes/exchange_pass.hpp"
#include "host/passes/uncut_pass.hpp"

namespace tilecl {

using namespace detail;

namespace {

/// Whether one device can sort them at once, with the result and a spare copy beside the input.
bool fits_at_once(const Array& keys, std::int64_t payload_bytes) {
  const Engine& engine = *engine_of(keys);
  const std::int64_t widest = std::max(item_bytes(keys.dtype()), payload_bytes);
  if (keys.size() <= std::min(engine.plan().chunk_items(keys.dtype()), engine.plan().chunk_bytes() / widest))
    return true;
  return fits_uncut(engine, keys.size(), widest,
                    5 * keys.size() * (item_bytes(keys.dtype()) + payload_bytes));
}

/// Sorts lines[0] and moves lines[1] with it, or appends the old positions.
void sort_line(std::vector<Array>& lines, const KeyOrder& order, bool adds_positions) {
  const Array& keys = lines[0];
  if (fits_at_once(keys, adds_positions ? 4 : lines.size() > 1 ? item_bytes(lines[1].dtype()) : 0))
    return radix_sort(lines, order, adds_positions);
  if (adds_positions)
    lines.push_back(
        arange(keys.context(), keys.size(), keys.size() <= UINT32_MAX ? DType::uint32 : DType::int64));
  lines = exchange(
      lines, [&](std::uint64_t raw) { return order.ordered_bits(raw); },
      [&](std::vector<Array>& parts) { radix_sort(parts, order); });
}

/// The sorted rows, or else their keys' old positions.
Array sorted_rows(const Array& table, const KeyOrder& order, bool gives_positions) {
  const std::shared_ptr<Engine>& engine = engine_of(table);
  const std::int64_t rows = table.shape()[0];
  const std::int64_t length = table.shape()[1];
  const auto result_of = [&](auto sort, const Array& keys) {
    std::vector<Array> lines{keys};
    sort(lines, order, gives_positions);
    return gives_positions ? cast(lines[1], DType::int64) : lines[0];
  };
  const DType dtype = gives_positions ? DType::int64 : table.dtype();
  // Merges take a pass for each doubling, and a radix sort several launches for each row.
  const auto of_one_row = [](const runtime::Device& device) {
    return device.tuning()[tunables::merged_length];
  };
  const std::int64_t merged_length =
      on_strongest_device(*engine, of_one_row) * std::min<std::int64_t>(rows, 16);
  if (length > std::min({merged_length, engine->plan().chunk_items(dtype),
                         engine->plan().chunk_items(table.dtype())})) {
    if (rows == 1) return result_of(sort_line, table[0]);
    Array result = uninitialised(engine, table.shape(), dtype);
    for (std::int64_t row = 0; row < rows; ++row) result.assign({row}, result_of(sort_line, table[row]));
    return result;
  }
  if (fits_at_once(table, gives_positions ? 4 : 0)) return result_of(sort_rows, table);
  const std::vector<Array> arrays{table, zeros_like(table, dtype)};
  return map_blocks(arrays, plan_blocks(arrays, 0, 0),
                    [&](std::vector<Array>& parts, std::int64_t /*start*/) {
                      parts[1] = result_of(sort_rows, parts[0]);
                      return BlockEffect{{false, true}};
                    })[1];
}

/// The order of the axes that swaps one with the last.
std::vector<int> with_axis_last(const Array& x, std::size_t axis) {
  std::vector<int> swap(x.ndim());
  std::iota(swap.begin(), swap.end(), 0);
  std::swap(swap[axis], swap.back());
  return swap;
}

/// The items at one end of a sort along the axis, and their positions.
std::pair<Array, Array> sorted_end(const Array& x, std::size_t axis, const SortedEnd& end) {
  const std::vector<int> swap = with_axis_last(x, axis);
  const Array turned = transpose(x, swap);
  Shape shape = turned.shape();
  shape.back() = end.count;
  const std::shared_ptr<Engine>& engine = engine_of(x);
  std::optional<std::pair<Array, Array>> found;
  if (count_items(shape) > 0)
    found = computed_if_possible(*engine, [&] {
      return select_end(reshape(turned, {-1, turned.shape().back()}), end);
    });
  if (!found) found = {uninitialised(engine, shape, x.dtype()), uninitialised(engine, shape, DType::int64)};
  return {transpose(reshape(found->first, shape), swap), transpose(reshape(found->second, shape), swap)};
}

/// A sort that has not run yet.
struct WaitingSort {
  KeyOrder order;
  std::size_t axis;
  bool descending;
  bool gives_positions;

  Postponed definition() const {
    return {.compute = [*this](const std::vector<Array>& operands) { return all(operands[0]); },
            .compute_view = std::bind_front(&WaitingSort::part, *this),
            .name = "sort",
            .settings = {static_cast<std::int64_t>(axis), descending ? 1 : 0, gives_positions ? 1 : 0}};
  }

  Array of(const Array& keys) const { return postponed({keys}, keys.shape(), dtype(keys), definition()); }

  DType dtype(const Array& keys) const { return gives_positions ? DType::int64 : keys.dtype(); }

  Array all(const Array& keys) const {
    return inferred(engine_of(keys), keys.shape(), dtype(keys), [&] {
      engine_of(keys)->check_capacity(keys.size(), dtype(keys));
      const std::vector<int> swap = with_axis_last(keys, axis);
      const Array turned = transpose(keys, swap);
      const Array rows = sorted_rows(reshape(turned, {-1, turned.shape().back()}), order, gives_positions);
      return transpose(reshape(rows, turned.shape()), swap);
    });
  }

  /// A view of a few places at one end is selected.
  std::optional<Array> part(const Array& keys, const Shape& shape, const Move& move) const {
    if (keys.size() == 0 || count_items(shape) == 0) return std::nullopt;
    const std::int64_t length = keys.shape()[axis];
    Layout places{0, Shape(keys.shape().size())};
    places.strides[axis] = 1;
    const Span span = span_of(move(places), {Shape(shape.size()), shape});
    const bool is_far = span.low > length / 2;
    const std::int64_t count = is_far ? length - span.low : span.high + 1;
    if (!gains_by_selecting(keys.size() / length, length, count)) return std::nullopt;
    const auto [items, positions] = sorted_end(keys, axis, {count, descending, is_far});
    return view(gives_positions ? positions : items, shape, [&](Layout layout) {
      layout.offset -= is_far ? span.low * layout.strides[axis] : 0;
      return move(std::move(layout));
    });
  }
};

Array sorted_along(std::string_view name, const Array& x, const SortOptions& options, bool gives_positions) {
  const KeyOrder order(name, x.dtype(), options.descending);
  const Array items = options.axis ? x : reshape(x, {x.size()});
  const std::size_t axis = normal_axis(name, options.axis.value_or(0), items.shape().size());
  return WaitingSort{order, axis, options.descending, gives_positions}.of(items);
}

/// Takes the segments in runs that fit a buffer; one that is longer is a line of its own.
Array sort_segments_in_runs(const Array& x, const Array& offsets, const KeyOrder& order) {
  const std::int64_t room = engine_of(x)->plan().chunk_items(DType::int64);
  Array result = x;
  for (std::int64_t first = 0; first + 1 < offsets.size();) {
    const Array next = offsets[Slice{first, first + room}];
    const auto start = next[0].item<std::int64_t>();
    const auto count =
        std::max<std::int64_t>(count_nonzero(next <= start + room).item<std::int64_t>() - 1, 1);
    const Slice part{start, next[count].item<std::int64_t>()};
    if (*part.stop - start > 1) {
      result.assign({part}, count == 1 ? reshape(sorted_rows(x[{NewAxis{}, part}], order, false), {-1})
                                       : sort_segments(x[part], next[Slice{0, count + 1}] - start, order));
    }
    first += count;
  }
  return result;
}

}  // namespace

Postponed detail::waiting_sort(DType keys, const std::vector<std::int64_t>& settings) {
  const bool descending = settings.at(1) != 0;
  return WaitingSort{
      {"sort", keys, descending}, static_cast<std::size_t>(settings.at(0)), descending, settings.at(2) != 0}
      .definition();
}

Array sort(const Array& x, const SortOptions& options) { return sorted_along("sort", x, options, false); }

Array argsort(const Array& x, const SortOptions& options) {
  return sorted_along("argsort", x, options, true);
}

std::pair<Array, Array> top_k(const Array& x, std::int64_t k, const TopOptions& options) {
  check_not_complex("top_k", x.dtype());
  const std::size_t axis = normal_axis("top_k", options.axis, x.shape().size());
  if (k < 0 || k > x.shape()[axis])
    refuse("top_k: k has to be from 0 to {}, the length of axis {}, not {}", x.shape()[axis], axis, k);
  return sorted_end(x, axis, {k, options.largest});
}

std::pair<Array, Array> sort_by_key(const Array& keys, const Array& values, const SortOptions& options) {
  const KeyOrder order("sort_by_key", keys.dtype(), options.descending);
  const std::shared_ptr<Engine>& engine = engine_of(keys);
  check_engine("sort_by_key", values, engine);
  const bool has_rows = keys.ndim() == 1 && values.ndim() > 1 && values.shape()[0] == keys.size();
  if (!has_rows && values.shape() != keys.shape())
    refuse("sort_by_key: the values' shape {} does not match the keys' {}", shape_text(values.shape()),
           shape_text(keys.shape()));
  normal_axis("sort_by_key", options.axis.value_or(0), keys.shape().size());
  if (values.ndim() == 1 && size_of(values.dtype()) <= 8) {
    const auto sorted = inferred_like({keys, values}, [&](std::vector<Array>& lines) {
      engine->check_capacity(keys.size(), keys.dtype());
      sort_line(lines, order, false);
    });
    return {sorted[0], sorted[1]};
  }
  const Array positions = argsort(keys, options).eval();
  return {take_along_axis(keys, positions, options.axis),
          has_rows ? values[positions] : take_along_axis(values, positions, options.axis)};
}

Array segment_sort(const Array& x, const Array& offsets, bool descending) {
  const KeyOrder order("segment_sort", x.dtype(), descending);
  if (x.ndim() != 1) refuse("segment_sort: x has to be a line, not of shape {}", shape_text(x.shape()));
  const Offsets bounds("segment_sort", offsets, x);
  bounds.check();
  const std::shared_ptr<Engine>& engine = engine_of(x);
  return inferred(engine, x.shape(), x.dtype(), [&] {
    if (bounds.segments() == 0) return x;
    const bool fits = std::max(x.size(), offsets.size()) <= engine->plan().chunk_items(DType::int64);
    return fits ? sort_segments(x, bounds.values(), order) : sort_segments_in_runs(x, bounds.values(), order);
  });
}

}  // namespace tilecl
