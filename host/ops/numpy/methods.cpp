#include "host/ops/elementwise/bits.hpp"
#include "host/ops/numpy/families.hpp"

// The methods whose arguments differ from those of NumPy's functions.
namespace tilecl::detail {
namespace {

/// The integers of `f(2, 3)` or `f((2, 3))`.
Shape spread_integers(const Call& call, std::string_view name) {
  const std::vector<Value>& given = *call[name].tuple();
  return to_integers(given.size() == 1 ? given[0] : call[name], call.label(name));
}

Value call_transpose_method(const Call& call) {
  const Array x = call.array("self");
  const std::vector<Value>& given = *call["axes"].tuple();
  if (given.empty() || (given.size() == 1 && given[0].is_none())) return transpose(x);
  std::vector<int> order;
  for (const std::int64_t axis : spread_integers(call, "axes"))
    order.push_back(static_cast<int>(normal_axis(call.name(), axis, x.ndim())));
  return transpose(x, order);
}

}  // namespace

void add_methods(const Rows& rows) {
  rows.add("ndarray.reshape(self, *shape, ~order='C', copy=None)", "As np.reshape.",
           [](const Call& call) { return reshape(call.array("self"), spread_integers(call, "shape")); });
  rows.add("ndarray.transpose(self, *axes)", "As np.transpose.", call_transpose_method);
  rows.repeat("np.ravel", "ndarray.flatten(self, order='C')");
  rows.repeat("astype", "ndarray.astype(self, dtype, ~order='K', ~casting='unsafe', ~subok=True, copy=True)");
  rows.repeat("clip", "ndarray.clip(self, min=None, max=None, ~out=None)");
  rows.add("ndarray.view(self, dtype=None, ~type)",
           "The same bytes as items of another type, along the last axis.", [](const Call& call) {
             const Array x = call.array("self");
             return reinterpreted(x, call.dtype().value_or(x.dtype()));
           });
  rows.add("ndarray.item(self)", "The only item, as a plain number.",
           [](const Call& call) { return call.number("self"); });
}

}  // namespace tilecl::detail
