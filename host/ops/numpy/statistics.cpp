#include <algorithm>
#include <tilecl/order.hpp>
#include <tilecl/scan.hpp>
#include <tilecl/select.hpp>

#include "host/graph/views.hpp"
#include "host/ops/index/bad_item.hpp"
#include "host/ops/numpy/families.hpp"

namespace tilecl::detail {
namespace {

ReduceOptions axes_of(const Call& call) { return {call.axes(), call.truth("keepdims")}; }

void add_spread(const Rows& rows, const char* name, const char* summary,
                Array (*spread)(const Array&, const SpreadOptions&)) {
  rows.add(fmt::format("np.{}(a, axis=None, dtype=None, ~out=None, ddof=0, keepdims=False, *, ~where=True, "
                       "~mean, correction=None)",
                       name),
           summary, [=](const Call& call) {
             if (call.has("correction") && call.real("ddof") != 0)
               refuse("{} takes ddof or correction, not both", call.name());
             const SpreadOptions options{call.axes(), call.truth("keepdims"),
                                         call.real(call.has("correction") ? "correction" : "ddof")};
             const std::optional<DType> dtype = call.dtype();
             return dtype ? astype(spread(astype(call.array("a"), *dtype), options), *dtype)
                          : spread(call.array("a"), options);
           });
}

Value call_average(const Call& call) {
  const Array given = call.array("a");
  const Array x = as_floats(given);
  Array weights =
      call.optional_array("weights").value_or(ones(call.context(), x.shape(), real_part(x.dtype())));
  const DType dtype = call.has("weights") ? promote(given.dtype(), weights.dtype()) : given.dtype();
  if (weights.shape() != x.shape()) {
    const std::vector<std::size_t> axes = normal_axes(call.name(), call.axes(), x.ndim());
    Shape expected;
    for (const std::size_t axis : axes) expected.push_back(x.shape()[axis]);
    if (!call.has("axis") || weights.shape() != expected)
      refuse("average: weights of shape {} match neither the shape {} nor its given axes",
             shape_text(weights.shape()), shape_text(x.shape()));
    std::vector<int> order(x.ndim());
    int spare = 0;
    for (std::size_t axis = 0; axis < order.size(); ++axis) {
      const auto place = std::ranges::find(axes, axis);
      order[axis] = place == axes.end() ? spare++ : x.ndim() - static_cast<int>(axes.end() - place);
    }
    weights = broadcast_to(call.name(), transpose(with_leading_axes(weights, x.ndim()), order), x.shape());
  }
  const Array terms = x * weights;
  const Array totals = sum(cast(weights, terms.dtype()), axes_of(call));
  const Array means = call.has("weights") ? sum(terms, axes_of(call)) / totals : mean(x, axes_of(call));
  if (call.has("weights") && first_holding(totals == 0)) refuse("average: the weights add up to 0");
  const Array result = rounded_to_half(means, dtype);
  return call.truth("returned") ? tuple_of({result, rounded_to_half(totals, dtype)}) : result;
}

/// Sorts each output's items, which puts NaN last, and interpolates among those before.
Array nan_quantile(const Call& call, const Operand& q) {
  const Array x = call.array("a");
  if (!is_inexact(x.dtype()) || x.size() == 0) return quantile(x, q, axes_of(call));
  check_not_complex(call.name(), x.dtype());
  const Array shares = as_floats(q.array() != nullptr ? *q.array() : full(call.context(), {}, q));
  if (first_holding(~((shares >= 0) & (shares <= 1)))) refuse("{}: q is out of its range", call.name());
  Shape shape = count_nonzero(x, axes_of(call)).shape();
  const Array table =
      reshape(with_axes_last(x, normal_axes(call.name(), call.axes(), x.ndim())), {count_items(shape), -1});
  const Array sorted = sort(table).eval();
  const Array last = maximum(count_nonzero(~isnan(sorted), {-1, true}) - 1, 0).eval();
  const Array places = last * flattened(shares);
  const Array below = minimum(cast(places, DType::int64), last);
  const DType result =
      q.array() != nullptr
          ? promote(x.dtype(), is_half(q.array()->dtype()) ? q.array()->dtype() : shares.dtype())
          : x.dtype();
  const DType dtype = widened_half(result);
  const Array low = cast(take_along_axis(sorted, below), dtype);
  const Array high = cast(take_along_axis(sorted, minimum(below + 1, last)), dtype);
  const Array part = cast(places - below, dtype);
  const Array finite = where(part < 0.5, low + (high - low) * part, high - (high - low) * (1 - part));
  const Array between = where(isinf(low) | isinf(high), low + high, finite);
  shape.insert(shape.begin(), shares.shape().begin(), shares.shape().end());
  return reshape(transpose(cast(where((low == high) | (part == 0), low, between), result)), shape);
}

Operand shares_of_percent(const Call& call) {
  if (call["q"].number() == nullptr) return call.array("q") / 100;
  const double percent = call.real("q");
  if (!(percent >= 0 && percent <= 100)) refuse_value(call.label("q"), "from 0 to 100", call["q"]);
  return percent / 100;
}

void add_quantiles(const Rows& rows) {
  const std::string of_median = "(a, axis=None, ~out=None, overwrite_input=False, keepdims=False)";
  const std::string rest =
      "(a, q, axis=None, ~out=None, overwrite_input=False, ~method='linear', keepdims=False, *, "
      "~weights=None)";
  rows.repeat("median", "np.median" + of_median);
  rows.repeat("quantile", "np.quantile" + rest);
  rows.add("np.percentile" + rest, "As quantile, for q from 0 to 100.", [](const Call& call) {
    return quantile(call.array("a"), shares_of_percent(call), axes_of(call));
  });
  rows.add("np.nanmedian" + of_median, "The median of the items that are not NaN.",
           [](const Call& call) { return nan_quantile(call, 0.5); });
  rows.add("np.nanquantile" + rest, "The quantiles of the items that are not NaN.",
           [](const Call& call) { return nan_quantile(call, call.operand("q")); });
  rows.add("np.nanpercentile" + rest, "The percentiles of the items that are not NaN.",
           [](const Call& call) { return nan_quantile(call, shares_of_percent(call)); });
}

void add_cumulative(const Rows& rows, const char* name, Array (*scan)(const Array&, const ScanOptions&),
                    int identity) {
  rows.add(
      fmt::format("np.cumulative_{}(x, *, axis=None, dtype=None, ~out=None, include_initial=False)", name),
      fmt::format("As cum{}, and with include_initial it starts with {}.", name, identity),
      [=](const Call& call) {
        const Array x = with_leading_axes(call.array("x"), 1);
        if (x.ndim() > 1 && !call.has("axis"))
          refuse("{} needs an 'axis' for the shape {}", call.name(), shape_text(x.shape()));
        const std::size_t axis = normal_axis(call.name(), call.axis().value_or(0), x.ndim());
        std::vector<PadWidth> widths(x.ndim());
        widths[axis].before = call.truth("include_initial") ? 1 : 0;
        return pad(scan(x, {axis, call.dtype()}), widths, {.value = identity});
      });
}

}  // namespace

void add_statistics(const Rows& rows) {
  const auto repeat = [&](std::initializer_list<std::string> names, const std::string& rest) {
    for (const std::string& name : names) rows.repeat(name, fmt::format("np.{}(a, axis=None{})", name, rest));
  };
  const std::string of_extremes = ", ~out=None, keepdims=False, ~initial, ~where=True";
  repeat({"sum"}, ", dtype=None" + of_extremes + ", *, exact=False");
  repeat({"prod", "nansum"}, ", dtype=None" + of_extremes);
  repeat({"min", "max", "nanmin", "nanmax"}, of_extremes);
  rows.repeat("min", "np.amin(a, axis=None" + of_extremes + ")");
  rows.repeat("max", "np.amax(a, axis=None" + of_extremes + ")");
  repeat({"ptp"}, ", ~out=None, keepdims=False");
  repeat({"argmin", "argmax"}, ", ~out=None, *, keepdims=False");
  repeat({"any", "all"}, ", ~out=None, keepdims=False, *, ~where=True");
  repeat({"count_nonzero"}, ", *, keepdims=False");
  repeat({"mean"}, ", dtype=None, ~out=None, keepdims=False, *, ~where=True, exact=False");
  repeat({"nanmean"}, ", dtype=None, ~out=None, keepdims=False, *, ~where=True");
  add_spread(rows, "var", "The variance; the divisor is the count less ddof.", var);
  add_spread(rows, "std", "The standard deviation.", stddev);
  add_spread(rows, "nanvar", "The variance of the items that are not NaN.", nanvar);
  add_spread(rows, "nanstd", "The standard deviation of the items that are not NaN.", nanstd);
  rows.add("np.average(a, axis=None, weights=None, returned=False, *, keepdims=False)",
           "The weighted mean; with returned, also the weights' sum.", call_average);
  add_quantiles(rows);
  repeat({"cumsum", "cumprod"}, ", dtype=None, ~out=None");
  add_cumulative(rows, "sum", cumsum, 0);
  add_cumulative(rows, "prod", cumprod, 1);
  rows.repeat(
      "cov",
      "np.cov(m, y=None, rowvar=True, bias=False, ddof=None, ~fweights=None, ~aweights=None, *, dtype=None)");
  rows.repeat("corrcoef", "np.corrcoef(x, y=None, rowvar=True, *, dtype=None)");
  rows.repeat("histogram", "np.histogram(a, bins=10, range=None, density=None, weights=None)");
  rows.repeat("histogram2d", "np.histogram2d(x, y, bins=10, range=None, density=None, weights=None)");
  rows.repeat("bincount", "np.bincount(x, weights=None, minlength=0)");
}

}  // namespace tilecl::detail
