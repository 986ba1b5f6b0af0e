#include <algorithm>
#include <functional>
#include <tilecl/order.hpp>
#include <tilecl/select.hpp>

#include "host/ops/elementwise/elementwise.hpp"
#include "host/ops/index/bad_item.hpp"
#include "host/ops/index/indexing.hpp"
#include "host/ops/numpy/families.hpp"
#include "host/ops/sort/several_keys.hpp"
#include "host/ops/sort/table_rows.hpp"

namespace tilecl::detail {
namespace {

/// For positions in C order, the index along each axis.
std::vector<Array> unravelled(const Array& positions, const Shape& shape) {
  if (shape.size() == 1) return {positions};
  const Layout layout = dense_layout(shape);
  std::vector<Array> indexes;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    indexes.push_back(floor_divide(positions, std::max<std::int64_t>(layout.strides[axis], 1)) %
                      std::max<std::int64_t>(shape[axis], 1));
  return indexes;
}

std::vector<Array> nonzero_indexes(const Call& call, std::string_view name) {
  const Array x = call.array(name);
  if (x.ndim() == 0) refuse_value(call.label(name), "an array with axes", call[name]);
  return unravelled(flatnonzero(x), x.shape());
}

Value call_where(const Call& call) {
  if (call.has("x") != call.has("y")) refuse("np.where takes both x and y, or neither");
  if (!call.has("x")) return tuple_of(nonzero_indexes(call, "condition"));
  return value_of(compute("where", {call.operand("condition"), call.operand("x"), call.operand("y")}));
}

Value call_unravel_index(const Call& call) {
  const Array positions = call.array("indices");
  const Shape shape = call.integers("shape");
  check_shape(call.name(), shape);
  if (kind_of(positions.dtype()) != Kind::integer)
    refuse_value(call.label("indices"), "integers", call["indices"]);
  if (const auto bad = first_holding((positions < 0) | (positions >= count_items(shape))))
    refuse("unravel_index: {} is out of range for the shape {}", item_text(positions, *bad),
           shape_text(shape));
  return tuple_of(unravelled(cast(positions, DType::int64), shape));
}

Value call_take(const Call& call) {
  const Array x = call.has("axis") ? call.array("a") : flattened(call.array("a"));
  const std::size_t axis = normal_axis(call.name(), call.axis().value_or(0), x.ndim());
  Array positions = call.array("indices");
  if (positions.dtype() == DType::boolean || positions.size() == 0) positions = cast(positions, DType::int64);
  const std::string_view mode = call.choice("mode", {"raise", "wrap", "clip"});
  if (mode == "wrap" && !is_inexact(positions.dtype()))
    positions = cast(positions, DType::int64) % x.shape()[axis];
  if (mode == "clip") positions = clip(positions, 0, x.shape()[axis] - 1);
  return x[along(axis, positions)];
}

/// Every sort is stable, which serves for any of NumPy's kinds.
SortOptions sorting_of(const Call& call) {
  if (call.has("kind")) call.choice("kind", {"stable", "quicksort", "mergesort", "heapsort"});
  return {call.axis(), call.truth("descending")};
}

/// A sort is a partition at every place, and a short slice of one only selects.
SortOptions partition_of(const Call& call) {
  const Array x = call.array("a");
  const std::int64_t extent =
      call.has("axis") ? x.shape()[normal_axis(call.name(), *call.axis(), x.ndim())] : x.size();
  for (const std::int64_t place : call.integers("kth")) {
    if (place < -extent || place >= extent)
      refuse("{}: kth {} is out of range for {} items", call.name(), place, extent);
  }
  return {call.axis()};
}

Value call_digitize(const Call& call) {
  const Array bins = call.array("bins");
  if (bins.ndim() != 1) refuse_value(call.label("bins"), "a line", call["bins"]);
  check_not_complex(call.name(), bins.dtype());
  const std::vector<Value>* listed = call["bins"].tuple();
  const auto holds_somewhere = [&](auto compare) {
    if (listed == nullptr) return first_holding(compare(bins[Slice{0, -1}], bins[Slice{1}])).has_value();
    // Without fp64, the array has rounded the numbers of a list.
    return std::ranges::adjacent_find(*listed, compare, [&](const Value& edge) {
             return to_real(edge, call.label("bins"));
           }) != listed->end();
  };
  const bool falls = holds_somewhere(std::greater{});
  if (falls && holds_somewhere(std::less{})) refuse("digitize: the bins have to rise or to fall");
  const Value rising = !falls              ? call["bins"]
                       : listed != nullptr ? Value::list_of({listed->rbegin(), listed->rend()})
                                           : flipped(bins, {0});
  const Array places = search_values(call, rising, call["x"], call.truth("right") ? Side::left : Side::right);
  return falls ? bins.size() - places : places;
}

}  // namespace

void add_searching(const Rows& rows) {
  rows.add("np.where(condition, x=None, y=None)",
           "x where the condition holds, else y. Without those two, nonzero(condition).", call_where);
  rows.add("np.nonzero(a)", "For each axis, the indexes of the items that are not 0.",
           [](const Call& call) { return tuple_of(nonzero_indexes(call, "a")); });
  rows.add("np.argwhere(a)", "A row of indexes for each item that is not 0.",
           [](const Call& call) { return stack(nonzero_indexes(call, "a"), 1); });
  rows.repeat("flatnonzero", "np.flatnonzero(a)");
  rows.add("np.unravel_index(indices, shape, ~order='C')", "Positions in C order as indexes along each axis.",
           call_unravel_index);
  rows.add("np.take(a, indices, axis=None, ~out=None, mode='raise')",
           "The items at those positions along an axis.", call_take);
  rows.repeat("take_along_axis", "np.take_along_axis(arr, indices, axis=-1)");
  const std::string of_sort = "(a, axis=-1, kind=None, ~order=None, *, stable=None, descending=False)";
  rows.add("np.sort" + of_sort, "Sorts stably, with NaN last.",
           [](const Call& call) { return sort(call.array("a"), sorting_of(call)); });
  rows.add("np.argsort" + of_sort, "The positions that sort a.",
           [](const Call& call) { return argsort(call.array("a"), sorting_of(call)); });
  const std::string of_partition = "(a, kth, axis=-1, ~kind='introselect', ~order=None)";
  rows.add("np.partition" + of_partition, "Item kth in its sorted place, with no larger one before it.",
           [](const Call& call) { return sort(call.array("a"), partition_of(call)); });
  rows.add("np.argpartition" + of_partition, "The positions that partition a.",
           [](const Call& call) { return argsort(call.array("a"), partition_of(call)); });
  rows.add("np.lexsort(keys, axis=-1)",
           "The positions that sort by the last key, and equals by the earlier ones.",
           [](const Call& call) { return lexsort(call.arrays("keys"), call.small_integer("axis")); });
  rows.repeat("searchsorted", "np.searchsorted(a, v, side='left', sorter=None)");
  rows.add("np.digitize(x, bins, right=False)", "The number of the bin that each item lies in.",
           call_digitize);
}

}  // namespace tilecl::detail
