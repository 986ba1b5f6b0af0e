#include "host/ops/sort/table_rows.hpp"

#include <tilecl/elementwise.hpp>

#include "host/ops/call/coerce.hpp"
#include "host/ops/call/families.hpp"
#include "host/ops/sort/search.hpp"

namespace tilecl::detail {
namespace {

SortOptions sort_options(const Call& call) { return {call.axis(), call.truth("descending")}; }

Value pair_of(const std::pair<Array, Array>& pair) { return Value::tuple_of({pair.first, pair.second}); }

auto split_beside(const Call& call, std::string_view reals, std::string_view integers) {
  return to_split(call.context(), call[reals], call[integers], call.label(reals));
}

Value call_searchsorted(const Call& call) {
  const std::string& name = to_string(call["side"], call.label("side"));
  if (name != "left" && name != "right") refuse_value(call.label("side"), "'left' or 'right'", call["side"]);
  const Side side = name == "left" ? Side::left : Side::right;
  return search_values(call, call.has("sorter") ? call.array("a")[call.array("sorter")] : call["a"],
                       call["v"], side);
}

Array membership(const Call& call) {
  if (call["candidates"].number() != nullptr) return call.array("x") == call.operand("candidates");
  if (const auto both = split_beside(call, "candidates", "x")) return is_in(both->second, both->first);
  if (const auto both = split_beside(call, "x", "candidates")) return is_in(both->first, both->second);
  return isin(call.array("x"), call.array("candidates"));
}

Value call_intersect1d(const Call& call) {
  if (const auto both = split_beside(call, "b", "a")) return intersection(both->second, both->first);
  if (const auto both = split_beside(call, "a", "b")) return intersection(both->second, both->first);
  return intersect1d(call.array("a"), call.array("b"));
}

}  // namespace

Array search_values(const Call& call, const Value& sorted, const Value& values, Side side) {
  const Context& context = call.context();
  const std::string what = call.name() + ": an argument";
  if (const auto both = to_split(context, values, sorted, what))
    return search_sorted(both->second, both->first, side);
  if (const auto both = to_split(context, sorted, values, what))
    return search_sorted(both->first, both->second, side);
  return searchsorted(to_array(context, sorted, what), to_operand(context, values, what), side);
}

void add_order(Table& table) {
  const auto add = [&](const char* signature, const char* summary, Value (*run)(const Call&)) {
    table.emplace_back("order", signature, summary, run);
  };
  add("sort(x, *, axis=-1, descending=False)", "Sorts stably, with NaN last and -0 equal to +0.",
      [](const Call& call) -> Value { return sort(call.array("x"), sort_options(call)); });
  add("argsort(x, *, axis=-1, descending=False)", "The positions that sort x.",
      [](const Call& call) -> Value { return argsort(call.array("x"), sort_options(call)); });
  add("sort_by_key(keys, values, *, axis=-1, descending=False)",
      "(keys, values), both in the keys' order; a key's value may be a row.", [](const Call& call) {
        return pair_of(sort_by_key(call.array("keys"), call.array("values"), sort_options(call)));
      });
  add("segment_sort(x, offsets, *, descending=False)", "Sorts each segment of a line, and leaves the rest.",
      [](const Call& call) -> Value {
        return segment_sort(call.array("x"), call.array("offsets"), call.truth("descending"));
      });
  add("top_k(x, k, *, axis=-1, largest=True)",
      "(the k largest or smallest items, their positions), in order, with NaN last.", [](const Call& call) {
        return pair_of(
            top_k(call.array("x"), call.integer("k"), {call.small_integer("axis"), call.truth("largest")}));
      });
  add("searchsorted(a, v, side='left', sorter=None)",
      "Where each item of v would go in the sorted line a, or in a[sorter].", call_searchsorted);
  add("unique(x)", "The distinct items, sorted.",
      [](const Call& call) -> Value { return unique(call.array("x")); });
  add("unique_counts(x)", "(the distinct items, their counts).",
      [](const Call& call) { return pair_of(unique_counts(call.array("x"))); });
  add("isin(x, candidates, *, invert=False)",
      "Whether each item is among the candidates, or with invert is not.",
      [](const Call& call) -> Value { return call.truth("invert") ? ~membership(call) : membership(call); });
  add("intersect1d(a, b)", "The distinct items that are in both, sorted.", call_intersect1d);
  add("median(x, *, axis=None, keepdims=False)", "The middle item, or the mean of the middle two.",
      [](const Call& call) -> Value {
        return median(call.array("x"), {call.axes(), call.truth("keepdims")});
      });
  add("quantile(x, q, *, axis=None, keepdims=False)",
      "The items' quantiles for q from 0 to 1, interpolated linearly.", [](const Call& call) -> Value {
        return quantile(call.array("x"), call.operand("q"), {call.axes(), call.truth("keepdims")});
      });
}

}  // namespace tilecl::detail
