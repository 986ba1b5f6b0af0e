#include <fmt/format.h>

#include <tilecl/elementwise.hpp>
#include <tilecl/reduce.hpp>

#include "host/ops/call/families.hpp"

namespace tilecl::detail {
namespace {

/// With `dtype`, the items are cast to it first, and so is the result.
template <class Reduce>
Value in_dtype(const Call& call, Reduce reduce) {
  const std::optional<DType> dtype = call.dtype();
  return dtype ? astype(reduce(astype(call.array("x"), *dtype)), *dtype) : reduce(call.array("x"));
}

ReduceOptions reduce_options(const Call& call) { return {call.axes(), call.truth("keepdims")}; }

}  // namespace

void add_reductions(Table& table) {
  using Reduce = Array (*)(const Array&, const ReduceOptions&);
  using Spread = Array (*)(const Array&, const SpreadOptions&);
  constexpr std::string_view family = "reduce";
  const auto plain = [&](const char* name, Reduce reduce, const char* summary) {
    table.emplace_back(family, fmt::format("{}(x, *, axis=None, keepdims=False)", name), summary,
                       [reduce](const Call& call) { return reduce(call.array("x"), reduce_options(call)); });
  };
  const auto typed = [&](const char* name, Reduce reduce, const char* summary) {
    table.emplace_back(family, fmt::format("{}(x, *, axis=None, keepdims=False, dtype=None)", name), summary,
                       [reduce](const Call& call) {
                         return in_dtype(call,
                                         [&](const Array& x) { return reduce(x, reduce_options(call)); });
                       });
  };
  const auto exact = [&](const char* name, Reduce reduce, const char* summary) {
    table.emplace_back(family,
                       fmt::format("{}(x, *, axis=None, keepdims=False, dtype=None, exact=False)", name),
                       summary, [reduce](const Call& call) {
                         return in_dtype(call, [&](const Array& x) {
                           return reduce(x, {call.axes(), call.truth("keepdims"), call.truth("exact")});
                         });
                       });
  };
  const auto spread = [&](const char* name, Spread reduce, const char* summary) {
    table.emplace_back(family, fmt::format("{}(x, *, axis=None, keepdims=False, ddof=0, dtype=None)", name),
                       summary, [reduce](const Call& call) {
                         return in_dtype(call, [&](const Array& x) {
                           return reduce(x, {call.axes(), call.truth("keepdims"), call.real("ddof")});
                         });
                       });
  };
  exact("sum", sum,
        "The sum; integers are summed in 64 bits. An exact one is rounded once, and the same anywhere.");
  typed("prod", prod, "The product; integers are multiplied in 64 bits.");
  plain("min", min, "The smallest item; NaN wins.");
  plain("max", max, "The largest item; NaN wins.");
  plain("ptp", ptp, "The largest item less the smallest; NaN wins, and integers wrap in their own type.");
  plain("argmin", argmin, "The position of the first smallest item, or of the first NaN.");
  plain("argmax", argmax, "The position of the first largest item, or of the first NaN.");
  plain("any", any, "True if some item is not 0.");
  plain("all", all, "True if no item is 0.");
  plain("count_nonzero", count_nonzero, "How many items are not 0.");
  exact("mean", mean, "The mean; with exact, the exact sum over the count.");
  spread("var", var, "The variance, in one stable pass; the divisor is the count less ddof.");
  spread("std", stddev, "The standard deviation; the divisor is the count less ddof.");
  plain("skew", skew, "The biased sample skewness, as SciPy's.");
  typed("nansum", nansum, "The sum of the items that are not NaN.");
  typed("nanmean", nanmean, "The mean of the items that are not NaN.");
  spread("nanstd", nanstd, "The standard deviation of the items that are not NaN.");
  plain("nanmin", nanmin, "The smallest item that is not NaN.");
  plain("nanmax", nanmax, "The largest item that is not NaN.");
  plain("norm", norm, "The Euclidean length, with no overflow where the result fits.");
  table.emplace_back(
      family, "dot(a, b, *, exact=False)",
      "The sum of products along a's last axis and b's last but one, or its only one. A scalar multiplies.",
      [](const Call& call) {
        return (call.truth("exact") ? exact_dot : dot)(call.array("a"), call.array("b"));
      });
}

}  // namespace tilecl::detail
