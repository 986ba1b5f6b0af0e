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
#include "host/ops/group/segments.hpp"
#include "host/ops/sort/network_sort.hpp"
#include "host/ops/sort/radix_sort.hpp"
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

Array sorted_along(std::string_view name, const Array& x, const SortOptions& options, bool gives_positions) {
  const KeyOrder order(name, x.dtype(), options.descending);
  const Array items = options.axis ? x : reshape(x, {x.size()});
  std::vector<int> swap(items.ndim());
  std::iota(swap.begin(), swap.end(), 0);
  const std::size_t axis = normal_axis(name, options.axis.value_or(0), swap.size());
  std::swap(swap[axis], swap.back());
  const DType dtype = gives_positions ? DType::int64 : x.dtype();
  return postponed(items, items.shape(), dtype, [=](const Array& keys) {
    return inferred(engine_of(keys), keys.shape(), dtype, [&] {
      engine_of(keys)->check_capacity(keys.size(), dtype);
      const Array turned = transpose(keys, swap);
      const Array rows = sorted_rows(reshape(turned, {-1, turned.shape().back()}), order, gives_positions);
      return transpose(reshape(rows, turned.shape()), swap);
    });
  });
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

Array sort(const Array& x, const SortOptions& options) { return sorted_along("sort", x, options, false); }

Array argsort(const Array& x, const SortOptions& options) {
  return sorted_along("argsort", x, options, true);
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
