#include <tilecl/group.hpp>
#include <tilecl/select.hpp>

#include "host/core/refuse.hpp"
#include "host/core/types.hpp"
#include "host/ops/call/families.hpp"

namespace tilecl::detail {
namespace {

std::optional<Array> weights_of(const Call& call) {
  return call["weights"].is_none() ? std::nullopt : std::optional(call.array("weights"));
}

bool is_single(const Value& value) {
  return value.number() != nullptr || (value.array() != nullptr && value.array()->ndim() == 0);
}

/// The items of a tuple, or the rows of a short array.
std::vector<Value> pair_in(const Value& value, std::string_view what) {
  if (value.tuple() != nullptr && value.tuple()->size() == 2) return *value.tuple();
  const Array* x = value.array();
  if (x == nullptr || x->ndim() == 0 || x->shape()[0] != 2) refuse_value(what, "a pair", value);
  return {(*x)[0], (*x)[1]};
}

Bins bins_of(const Call& call, const Value& bins, const Value& range) {
  Bins result;
  if (is_single(bins)) {
    result.count = to_integer(bins, call.label("bins"));
  } else if (bins.tuple() != nullptr) {
    for (const Value& edge : *bins.tuple())
      result.edges.push_back(edge.number() != nullptr ? *edge.number() : to_real(edge, call.label("bins")));
  } else if (bins.array() != nullptr && bins.array()->ndim() == 1) {
    const Array& edges = *bins.array();
    if (edges.size() > (std::int64_t{1} << 28) + 1)
      refuse("{}: {} edges pass the limit of 2**28 bins; use fewer", call.label("bins"), edges.size());
    const auto take = [&](const auto& items) { result.edges.assign(items.begin(), items.end()); };
    is_inexact(edges.dtype())    ? take(edges.to_vector<double>())
    : is_unsigned(edges.dtype()) ? take(edges.to_vector<std::uint64_t>())
                                 : take(edges.to_vector<std::int64_t>());
  }
  if (!is_single(bins) && result.edges.empty())
    refuse_value(call.label("bins"), "a count or a line of edges", bins);
  if (range.is_none()) return result;
  const std::vector<Value> ends = pair_in(range, call.label("range"));
  result.range = {to_real(ends[0], call.label("range")), to_real(ends[1], call.label("range"))};
  return result;
}

/// Edges that were given come back as they were.
Value edges_for(const Call& call, const Value& bins, const Array& used) {
  return is_single(bins) ? used : to_array(call.context(), bins, call.label("bins"));
}

Value call_histogram(const Call& call) {
  const Histogram result = histogram(call.array("x"), bins_of(call, call["bins"], call["range"]),
                                     {weights_of(call), call.truth("density")});
  return Value::tuple_of({result.counts, edges_for(call, call["bins"], result.edges)});
}

Value call_histogram2d(const Call& call) {
  const Value& given = call["bins"];
  const bool is_pair = given.tuple() != nullptr
                           ? given.tuple()->size() == 2
                           : !is_single(given) && given.array() != nullptr && given.array()->shape()[0] == 2;
  const std::vector<Value> bins = is_pair ? pair_in(given, call.label("bins")) : std::vector{given, given};
  const std::vector<Value> ranges =
      call["range"].is_none() ? std::vector<Value>(2) : pair_in(call["range"], call.label("range"));
  const Histogram2d result =
      histogram2d(call.array("x"), call.array("y"), bins_of(call, bins[0], ranges[0]),
                  bins_of(call, bins[1], ranges[1]), {weights_of(call), call.truth("density")});
  return Value::tuple_of(
      {result.counts, edges_for(call, bins[0], result.x_edges), edges_for(call, bins[1], result.y_edges)});
}

}  // namespace

void add_groups(Table& table) {
  constexpr std::string_view family = "select, group";
  const auto add = [&](const char* signature, const char* summary, Value (*run)(const Call&)) {
    table.emplace_back(family, signature, summary, run);
  };
  add("flatnonzero(x)", "The positions, in C order, of the items that are not 0.",
      [](const Call& call) -> Value { return flatnonzero(call.array("x")); });
  add("take_along_axis(x, indexes, *, axis=-1)",
      "For each line along the axis, its items at that line's indexes.", [](const Call& call) -> Value {
        return take_along_axis(call.array("x"), call.array("indexes"), call.axis());
      });
  add("repeat(x, repeats, *, axis=None)", "Each item so many times; one count, or one for each.",
      [](const Call& call) -> Value {
        const bool is_plain = call["repeats"].number() != nullptr;
        return repeat(call.array("x"), is_plain ? Operand(call.integer("repeats")) : call.operand("repeats"),
                      call.axis());
      });
  add("histogram(x, bins=10, range=None, density=False, weights=None)",
      "(counts, edges); bins is a count or the edges, and the last bin holds its upper edge too.",
      call_histogram);
  add("histogram2d(x, y, bins=10, range=None, density=False, weights=None)",
      "(counts, x's edges, y's edges); bins and range may be a pair, for x and y.", call_histogram2d);
  add("bincount(x, weights=None, minlength=0, *, dtype=None)",
      "How often each of 0, 1, 2, ... occurs, or the sum of its weights, which may be rows.",
      [](const Call& call) -> Value {
        return bincount(call.array("x"), {weights_of(call), call.integer("minlength"), call.dtype()});
      });

  const auto by_segment = [&](const char* name, Array (*reduce)(const Array&, const Array&),
                              const char* what) {
    table.emplace_back(
        family, fmt::format("{}(x, offsets)", name),
        fmt::format("For each s, the {} of the rows from offsets[s] up to offsets[s + 1].", what),
        [reduce](const Call& call) { return reduce(call.array("x"), call.array("offsets")); });
  };
  by_segment("segment_sum", segment_sum, "sum");
  by_segment("segment_min", segment_min, "minimum");
  by_segment("segment_max", segment_max, "maximum");
  by_segment("segment_mean", segment_mean, "mean");
}

}  // namespace tilecl::detail
