#include "host/ops/sort/selection.hpp"

#include <algorithm>
#include <cmath>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/order.hpp>
#include <tilecl/reshape.hpp>

#include "host/graph/evaluate.hpp"
#include "host/ops/index/gather.hpp"
#include "host/ops/sort/line_selection.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// As take_along_axis() on the last axis, for positions that need no check.
Array taken_from_rows(const Array& table, const Array& positions) {
  const Input view = expression_of(is_computed(table) ? table.eval() : table).inputs[0];
  const Array starts =
      addresses(engine_of(table), positions.shape(), {view.layout.offset, {view.layout.strides[0], 0}});
  return gathered(view.storage, starts + positions * view.layout.strides[1]);
}

Array sorted_positions_at(const Array& table, const SortedEnd& end) {
  const Array all = argsort(table, {.descending = end.descending}).eval();
  return all[{Slice{}, end.is_back ? Slice{-end.count} : Slice{0, end.count}}];
}

/// The positions of the items at that end, in rising order, which keeps the first of equals first.
Array positions_at(const Array& table, const SortedEnd& end) {
  constexpr std::int64_t shortest_run = 8;
  constexpr std::int64_t run_worth_a_pass = 64;
  const std::int64_t rows = table.shape()[0];
  const std::int64_t length = table.shape()[1];
  // There are then about as many runs as the chosen ones have items.
  const std::int64_t run = power_below(
      static_cast<std::int64_t>(std::sqrt(static_cast<double>(length) / static_cast<double>(end.count))));
  const bool is_worth_a_pass = run >= run_worth_a_pass && table.size() > 1 << 20;
  if (!is_worth_a_pass && suits_row_selection(table)) return end_of_rows(table, end);
  if (run < shortest_run || !gains_by_selecting(rows, length, end.count))
    return sort(sorted_positions_at(table, end));

  // The wanted items lie in the runs whose best items are at that end. NaN sorts last either way.
  const std::int64_t whole = length / run * run;
  const auto best_of = end.is_back ? (end.descending ? min : max) : (end.descending ? nanmax : nanmin);
  const Array chosen = positions_at(
      best_of(reshape(table[{Slice{}, Slice{0, whole}}], {rows, length / run, run}), {.axis = 2}), end);
  Array candidates = reshape((chosen[{Ellipsis{}, NewAxis{}}] * run + arange(table.context(), run)).eval(),
                             {rows, end.count * run});
  if (whole < length)
    candidates =
        concatenate({candidates, addresses(engine_of(table), {rows, length - whole}, {whole, {0, 1}})}, 1);
  return taken_from_rows(candidates, positions_at(taken_from_rows(table, candidates), end));
}

}  // namespace

bool gains_by_selecting(std::int64_t rows, std::int64_t length, std::int64_t count) {
  // Otherwise the launches of a selection take longer than a sort, or a group sorts a row at once.
  constexpr std::int64_t least_items = 1 << 16;
  constexpr std::int64_t shortest_row = 1024;
  constexpr std::int64_t least_share = 16;
  return rows * length >= least_items && length >= shortest_row && count <= length / least_share;
}

std::pair<Array, Array> select_end(const Array& table, const SortedEnd& end) {
  const Array stored = is_computed(table) ? table.eval() : table;
  if (!gains_by_selecting(table.shape()[0], table.shape()[1], end.count)) {
    const Array positions = sorted_positions_at(stored, end).eval();
    return {taken_from_rows(stored, positions), positions};
  }
  const Array positions = positions_at(stored, end);
  const Array items = taken_from_rows(stored, positions);
  const Array order = argsort(items, {.descending = end.descending}).eval();
  return {taken_from_rows(items, order), taken_from_rows(positions, order)};
}

std::optional<Array> order_statistics(const Array& table, const std::vector<std::int64_t>& ranks) {
  constexpr std::int64_t shortest_row = 1 << 13;
  constexpr std::int64_t shortest_line = 1 << 22;
  const std::int64_t rows = table.shape()[0];
  const std::int64_t length = table.shape()[1];
  if (rows == 0 || ranks.empty() || length < shortest_row) return std::nullopt;
  if (ranks.size() <= most_row_ranks && suits_row_selection(table)) {
    const Array items = ranks_of_rows(table, ranks);
    return is_inexact(table.dtype()) ? where(any(isnan(table), {.axis = 1, .keepdims = true}), NAN, items)
                                     : items;
  }
  if (length < shortest_line || ranks.size() > most_line_ranks) return std::nullopt;
  // A line that could not be sorted would take days to select from.
  engine_of(table)->check_capacity(table.size(), table.dtype());
  std::vector<Array> found;
  found.reserve(rows);
  for (std::int64_t row = 0; row < rows; ++row) found.push_back(ranks_of_line(table[row], ranks));
  return stack(found);
}

}  // namespace tilecl::detail
