#include "host/ops/index/indexing.hpp"
#include "host/ops/numpy/families.hpp"

namespace tilecl::detail {
namespace {

/// Each part is shaped and then cast to the call's `dtype`, if it has one.
std::vector<Array> parts_to_join(const Call& call, std::string_view name,
                                 const std::function<Array(const Array&)>& shaped = std::identity{}) {
  std::vector<Array> parts = call.arrays(name);
  const std::optional<DType> dtype = call.dtype();
  for (Array& part : parts) {
    if (dtype && !casts_within_kind(part.dtype(), *dtype))
      refuse("{} cannot cast {} to the 'dtype' {}", call.name(), name_of(part.dtype()), name_of(*dtype));
    part = astype(shaped(part), dtype.value_or(part.dtype()));
  }
  return parts;
}

Array at_least_a_line(const Array& x) { return with_leading_axes(x, 1); }
Array at_least_a_row(const Array& x) { return with_leading_axes(x, 2); }

Value call_hstack(const Call& call) {
  const std::vector<Array> parts = parts_to_join(call, "tup", at_least_a_line);
  return concatenate(parts, !parts.empty() && parts[0].ndim() > 1 ? 1 : 0);
}

/// Lines become columns, or with `axis` 2, lines and matrices become layers.
Array joined_as_layers(const Call& call, int axis) {
  std::vector<Array> parts = call.arrays("tup");
  for (Array& part : parts)
    part = part.ndim() > axis ? part : with_leading_axes(part, axis)[{Ellipsis{}, NewAxis{}}];
  return concatenate(parts, axis);
}

constexpr std::int64_t most_pieces = 1 << 16;

Value split_up(const Call& call, bool has_equal_parts) {
  const Array x = call.array("ary");
  const std::size_t axis = normal_axis(call.name(), call.integer("axis"), x.ndim());
  const std::int64_t extent = x.shape()[axis];
  const Array given = call.array("indices_or_sections");
  if (given.ndim() > 1 || given.size() > most_pieces ||
      (is_inexact(given.dtype()) && given.ndim() == 1 && given.size() > 0))
    refuse_value(call.label("indices_or_sections"), "a count or a short line of integers",
                 call["indices_or_sections"]);
  std::vector<std::int64_t> ends;
  if (given.ndim() == 1) {
    ends = call["indices_or_sections"].tuple() != nullptr ? call.integers("indices_or_sections")
                                                          : given.to_vector<std::int64_t>();
  } else {
    const std::int64_t count = call.integer("indices_or_sections");
    if (count < 1 || count > most_pieces || (has_equal_parts && extent % count != 0))
      refuse("{} cannot cut {} items into {} {}parts", call.name(), extent, count,
             has_equal_parts ? "equal " : "");
    for (std::int64_t part = 1; part < count; ++part)
      ends.push_back(extent / count * part + std::min(part, extent % count));
  }
  ends.push_back(extent);
  std::vector<Value> parts;
  std::int64_t start = 0;
  for (const std::int64_t end : ends) parts.emplace_back(sliced(x, axis, {std::exchange(start, end), end}));
  return Value::list_of(std::move(parts));
}

Value call_unstack(const Call& call) {
  const Array x = call.array("x");
  const std::size_t axis = normal_axis(call.name(), call.integer("axis"), x.ndim());
  if (x.shape()[axis] > most_pieces)
    refuse("unstack: {} parts pass the limit of {}", x.shape()[axis], most_pieces);
  std::vector<Array> parts;
  for (std::int64_t at = 0; at < x.shape()[axis]; ++at) parts.push_back(x[along(axis, at)]);
  return tuple_of(parts);
}

}  // namespace

void add_joining(const Rows& rows) {
  const std::string typed = "*, dtype=None, ~casting='same_kind')";
  rows.add("np.concatenate(arrays, axis=0, ~out=None, " + typed, "Joins arrays along an axis that they have.",
           [](const Call& call) { return concatenate(parts_to_join(call, "arrays"), call.axis()); });
  rows.repeat("np.concatenate", "np.concat(arrays, axis=0, ~out=None, " + typed);
  rows.add("np.stack(arrays, axis=0, ~out=None, " + typed, "Joins arrays along a new axis.",
           [](const Call& call) { return stack(parts_to_join(call, "arrays"), call.small_integer("axis")); });
  rows.add("np.vstack(tup, " + typed, "Joins rows.",
           [](const Call& call) { return concatenate(parts_to_join(call, "tup", at_least_a_row)); });
  rows.add("np.hstack(tup, " + typed, "Joins lines end to end, or matrices side by side.", call_hstack);
  rows.add("np.column_stack(tup)", "Joins lines as columns.",
           [](const Call& call) { return joined_as_layers(call, 1); });
  rows.add("np.dstack(tup)", "Joins along the third axis.",
           [](const Call& call) { return joined_as_layers(call, 2); });
  rows.add("np.append(arr, values, axis=None)", "Joins two arrays, by default as lines.",
           [](const Call& call) {
             return concatenate({call.array("arr"), call.array("values")}, call.axis());
           });
  rows.add("np.split(ary, indices_or_sections, axis=0)",
           "Cuts at those positions, or into so many equal parts.",
           [](const Call& call) { return split_up(call, true); });
  rows.add("np.array_split(ary, indices_or_sections, axis=0)",
           "As split, but the parts may differ by one item.",
           [](const Call& call) { return split_up(call, false); });
  rows.add("np.unstack(x, *, axis=0)", "The slices along an axis, as a tuple.", call_unstack);
}

}  // namespace tilecl::detail
