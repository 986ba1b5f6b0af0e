#include "host/ops/sort/selection.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/order.hpp>
#include <tilecl/reshape.hpp>
#include <tilecl/scan.hpp>

#include "host/graph/evaluate.hpp"
#include "host/graph/views.hpp"
#include "host/ops/index/gather.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// Below this, the launches of a selection take longer than a sort.
constexpr std::int64_t least_selected_items = 1 << 18;

/// As take_along_axis() on the last axis, for positions that need no check.
Array taken_from_rows(const Array& table, const Array& positions) {
  const Input view = expression_of(is_computed(table) ? table.eval() : table).inputs[0];
  const Array starts =
      addresses(engine_of(table), positions.shape(), {view.layout.offset, {view.layout.strides[0], 0}});
  return gathered(view.storage, starts + positions * view.layout.strides[1]);
}

/// The length of the runs whose best items compete first. Then as many runs as items are left.
std::int64_t run_length(std::int64_t length, std::int64_t count) {
  return power_below(
      static_cast<std::int64_t>(std::sqrt(static_cast<double>(length) / static_cast<double>(count))));
}

Array positions_at_end(const Array& table, const SortedEnd& end) {
  const std::int64_t rows = table.shape()[0];
  const std::int64_t length = table.shape()[1];
  if (!gains_by_selecting(rows, length, end.count))
    return argsort(table, {.descending = end.descending})
        .eval()[{Slice{}, end.is_back ? Slice{length - end.count} : Slice{0, end.count}}];

  // The wanted items lie in the runs whose best items are at that end. NaN sorts last either way.
  const std::int64_t run = run_length(length, end.count);
  const std::int64_t whole = length / run * run;
  const auto best_of = end.is_back ? (end.descending ? min : max) : (end.descending ? nanmax : nanmin);
  const Array best =
      best_of(reshape(table[{Slice{}, Slice{0, whole}}], {rows, length / run, run}), {.axis = 2}).eval();
  // Candidates in their old order keep the first of equals first.
  const Array chosen = sort(positions_at_end(best, end));
  const Context context = table.context();
  Array candidates =
      reshape((chosen[{Ellipsis{}, NewAxis{}}] * run + arange(context, run)).eval(), {rows, end.count * run});
  if (whole < length)
    candidates =
        concatenate({candidates, addresses(engine_of(table), {rows, length - whole}, {whole, {0, 1}})}, 1);
  return taken_from_rows(candidates, positions_at_end(taken_from_rows(table, candidates), end));
}

/// The places in a sorted sample between which some neighbouring ranks almost surely lie. Either may be
/// outside it.
struct Bracket {
  std::int64_t low = 0;
  std::int64_t high = 0;
  std::vector<std::size_t> ranks;  ///< Their numbers.
};

std::vector<Bracket> brackets_for(const std::vector<std::int64_t>& ranks, std::int64_t length,
                                  std::int64_t samples) {
  constexpr double deviations = 5;
  std::vector<std::size_t> order(ranks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t at) { return ranks[at]; });
  std::vector<Bracket> brackets;
  for (const std::size_t at : order) {
    const double share = static_cast<double>(ranks[at]) / static_cast<double>(length);
    const double expected = share * static_cast<double>(samples);
    const double margin = deviations * (std::sqrt(expected * (1 - share)) + 2);
    const auto low = static_cast<std::int64_t>(std::floor(expected - margin));
    if (brackets.empty() || low > brackets.back().high) brackets.emplace_back().low = low;
    brackets.back().high = std::max(brackets.back().high, static_cast<std::int64_t>(expected + margin));
    brackets.back().ranks.push_back(at);
  }
  return brackets;
}

/// A prime step meets every phase of items that repeat, as an image's columns do.
std::int64_t prime_from(std::int64_t number) {
  for (std::int64_t divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return prime_from(number + 1);
  }
  return number;
}

/// The brackets' ends as items of each row.
class Thresholds {
 public:
  explicit Thresholds(Array sorted_sample) : sample_(std::move(sorted_sample)) {}

  Array is_below(const Array& items, const Bracket& bracket) const {
    return bracket.low >= 0 ? items < at(bracket.low) : never();
  }
  Array is_within(const Array& items, const Bracket& bracket) const {
    return ~(is_below(items, bracket) |
             (bracket.high < sample_.shape()[1] ? items > at(bracket.high) : never()));
  }

 private:
  Array at(std::int64_t place) const { return sample_[{Slice{}, Slice{place, place + 1}}]; }
  Array never() const { return zeros(sample_.context(), {}, DType::boolean); }

  Array sample_;
};

std::vector<Array> picked_from_brackets(const Array& table, const std::vector<std::int64_t>& ranks,
                                        const std::vector<Bracket>& brackets, const Thresholds& thresholds) {
  const Context context = table.context();
  const ReduceOptions each_row{.axis = 1, .keepdims = true};
  Array is_candidate = thresholds.is_within(table, brackets[0]);
  for (const Bracket& bracket : std::span(brackets).subspan(1))
    is_candidate = is_candidate | thresholds.is_within(table, bracket);
  is_candidate = broadcast_to("quantile", is_candidate, table.shape());
  std::vector<Array> counts;
  counts.reserve(brackets.size() + 2);
  for (const Bracket& bracket : brackets)
    counts.push_back(sum(thresholds.is_below(table, bracket) & ~is_candidate, each_row));
  const Array sizes = counts.emplace_back(sum(is_candidate, each_row));
  const Array has_nan = counts.emplace_back(any(isnan(table), each_row));
  evaluate_together(counts, Reader::host);

  const Array candidates = table[is_candidate];
  if (candidates.size() == 0) return {};
  const Array ends = table.shape()[0] == 1 ? sizes : cumsum(sizes, {.axis = 0});
  const Array sorted =
      table.shape()[0] == 1
          ? sort(candidates)
          : segment_sort(candidates, concatenate({zeros(context, {1}, DType::int64), reshape(ends, {-1})}));
  std::vector<Array> items(ranks.size(), sorted);
  Array is_right = ones(context, {}, DType::boolean);
  for (std::size_t number = 0; number < brackets.size(); ++number) {
    for (const std::size_t at : brackets[number].ranks) {
      const Array place = ranks[at] - counts[number];
      const Array item =
          gathered(whole_storage(sorted), minimum(maximum(ends - sizes + place, 0), sorted.size() - 1));
      is_right = is_right & (place >= 0) & (place < sizes) & thresholds.is_within(item, brackets[number]);
      items[at] = (is_inexact(item.dtype()) ? where(has_nan, NAN, item) : item)[{Slice{}, 0}];
    }
  }
  return all(is_right | has_nan).item<bool>() ? items : std::vector<Array>{};
}

}  // namespace

bool gains_by_selecting(std::int64_t rows, std::int64_t length, std::int64_t count) {
  constexpr std::int64_t shortest_run = 8;
  return count > 0 && rows * length >= least_selected_items && run_length(length, count) >= shortest_run;
}

std::pair<Array, Array> select_end(const Array& table, const SortedEnd& end) {
  const Array stored = is_computed(table) ? table.eval() : table;
  const Array positions = positions_at_end(stored, end);
  return {taken_from_rows(stored, positions), positions};
}

bool may_select_ranks(std::int64_t rows, std::int64_t length) {
  constexpr std::int64_t shortest_row = 1 << 15;
  return length >= shortest_row && rows * length >= 16 * least_selected_items;
}

std::vector<Array> select_ranks(const Array& table, const std::vector<std::int64_t>& ranks) {
  constexpr std::int64_t most_samples = 1 << 16;
  constexpr std::int64_t least_step = 16;
  // The two ends of each are inputs of one kernel, and each has a count in another.
  constexpr std::size_t most_brackets = 6;
  const std::int64_t length = table.shape()[1];
  const std::int64_t step = prime_from(std::max(divide_up(length, most_samples), least_step));
  const std::int64_t samples = divide_up(length, step);
  const std::vector<Bracket> brackets = brackets_for(ranks, length, samples);
  std::int64_t covered = 0;
  for (const Bracket& bracket : brackets) covered += bracket.high - bracket.low;
  if (brackets.empty() || brackets.size() > most_brackets || ranks.size() > 4 * most_brackets ||
      covered > samples / 3)
    return {};

  const Array stored = table.eval();
  const Thresholds thresholds(sort(stored[{Slice{}, Slice{.step = step}}]).eval());
  return picked_from_brackets(stored, ranks, brackets, thresholds);
}

}  // namespace tilecl::detail
