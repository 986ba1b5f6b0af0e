#include <tilecl/order.hpp>
#include <tilecl/scan.hpp>
#include <tilecl/select.hpp>

#include "host/ops/numpy/families.hpp"
#include "host/ops/sort/several_keys.hpp"

namespace tilecl::detail {
namespace {

/// The runs of equal items, or of equal slices along an axis, after a stable sort.
class Distinct {
 public:
  Distinct(std::string_view function, const Array& x, std::optional<int> axis, bool equal_nan)
      : axis_(axis ? normal_axis(function, *axis, x.ndim()) : 0),
        items_(axis ? moved_axis(x, axis_, 0) : flattened(x)),
        inverse_shape_(axis ? Shape{items_.shape()[0]} : x.shape()),
        order_(order_of(items_)),
        starts_run_(run_starts(items_[order_], equal_nan && !axis)),
        starts_(flatnonzero(starts_run_)) {}

  Array indices() const { return order_[starts_]; }
  Array values() const { return moved_axis(items_[indices()], 0, axis_); }
  Array counts() const { return diff(pad(starts_, {{0, 1}}, {.value = order_.size()})); }
  Array inverse() const {
    Array runs = zeros_like(order_);
    runs.assign({order_}, cumsum(starts_run_) - 1);
    return reshape(runs, inverse_shape_);
  }

 private:
  static Array as_table(const Array& items) {
    return reshape(items, {items.shape()[0], count_items({items.shape().begin() + 1, items.shape().end()})});
  }

  static Array order_of(const Array& items) {
    const Array table = as_table(items);
    if (table.size() == 0) return arange(items.context(), table.shape()[0]);
    std::vector<Array> keys;
    for (std::int64_t column = table.shape()[1]; column-- > 0;) keys.push_back(table[{Slice{}, column}]);
    // A NaN in either part puts a complex number last.
    if (kind_of(items.dtype()) == Kind::complex && items.ndim() == 1) keys.push_back(isnan(items));
    return lexsort(keys, 0).eval();
  }

  static Array run_starts(const Array& sorted, bool equal_nan) {
    const Array table = as_table(sorted);
    const Array later = table[Slice{1}];
    const Array earlier = table[Slice{0, -1}];
    const Array differs = equal_nan ? (later != earlier) & ~isnan(earlier) : later != earlier;
    return pad(any(differs, {.axis = 1}), {{std::min<std::int64_t>(table.shape()[0], 1), 0}}, {.value = true})
        .eval();
  }

  std::size_t axis_;
  Array items_;
  Shape inverse_shape_;
  Array order_;
  Array starts_run_;
  Array starts_;
};

Value call_unique(const Call& call) {
  const Array x = call.array("ar");
  const bool has_more =
      call.truth("return_index") || call.truth("return_inverse") || call.truth("return_counts");
  if (!has_more && !call.has("axis") && call.truth("equal_nan") && kind_of(x.dtype()) != Kind::complex)
    return unique(x);
  const Distinct runs(call.name(), x, call.axis(), call.truth("equal_nan"));
  std::vector<Array> results{runs.values()};
  if (call.truth("return_index")) results.push_back(runs.indices());
  if (call.truth("return_inverse")) results.push_back(runs.inverse());
  if (call.truth("return_counts")) results.push_back(runs.counts());
  return has_more ? tuple_of(results) : results[0];
}

Distinct distinct_items(const Call& call) { return {call.name(), call.array("x"), std::nullopt, false}; }

}  // namespace

void add_sets(const Rows& rows) {
  rows.add(
      "np.unique(ar, return_index=False, return_inverse=False, return_counts=False, axis=None, *, "
      "equal_nan=True, sorted=True)",
      "The distinct items or slices, sorted; also their first positions, each item's number among them, and "
      "their counts.",
      call_unique);
  rows.add("np.unique_values(x)", "The distinct items, sorted; each NaN stands alone.",
           [](const Call& call) { return distinct_items(call).values(); });
  rows.add("np.unique_counts(x)", "(values, counts).", [](const Call& call) {
    const Distinct runs = distinct_items(call);
    return Value::named_tuple_of({"values", "counts"}, {runs.values(), runs.counts()});
  });
  rows.add("np.unique_inverse(x)", "(values, inverse_indices).", [](const Call& call) {
    const Distinct runs = distinct_items(call);
    return Value::named_tuple_of({"values", "inverse_indices"}, {runs.values(), runs.inverse()});
  });
  rows.add("np.unique_all(x)", "(values, indices, inverse_indices, counts).", [](const Call& call) {
    const Distinct runs = distinct_items(call);
    return Value::named_tuple_of({"values", "indices", "inverse_indices", "counts"},
                                 {runs.values(), runs.indices(), runs.inverse(), runs.counts()});
  });
  rows.repeat("isin", "np.isin(element, test_elements, assume_unique=False, invert=False, *, ~kind=None)");
  rows.repeat("intersect1d", "np.intersect1d(ar1, ar2, assume_unique=False, ~return_indices=False)");
}

}  // namespace tilecl::detail
