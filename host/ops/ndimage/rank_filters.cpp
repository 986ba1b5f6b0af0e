#include <tilecl/elementwise.hpp>
#include <tilecl/ndimage.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/select.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/inference.hpp"
#include "host/ops/ndimage/arguments.hpp"
#include "host/ops/shape/axes.hpp"

// The filters that choose one of a window's items, and binary morphology, which is one of those.
namespace tilecl::detail {
namespace {

/// The footprint's shape, or else the `size` for each of the call's axes.
Shape window_extents(const Call& call, const Array& x) {
  if (call.has("footprint") == call.has("size")) refuse("{} takes either a size or a footprint", call.name());
  if (call.has("footprint")) return call.array("footprint").shape();
  Shape extents;
  for (const Value& size :
       for_each_axis(call, "size", normal_axes(call.name(), call.axes("axes"), x.ndim()).size()))
    extents.push_back(to_integer(size, call.label("size")));
  return extents;
}

/// A constant beyond an integer type ranks as that type's nearest value does.
PadOptions border_within(const Call& call, DType dtype, const Value& mode) {
  PadOptions border = border_from(call, mode);
  if (!fits(border.value, dtype)) border.value = as<double>(border.value);
  return border;
}

Value call_median_filter(const Call& call) {
  const Array x = call.array("input");
  const Neighbourhood window =
      neighbourhood_from(call, x, window_extents(call, x), border_within(call, x.dtype(), call["mode"]));
  const std::optional<Array> footprint =
      call.has("footprint") ? std::optional(reshape(call.array("footprint"), window.extents)) : std::nullopt;
  return as_output(median_filter(x, window.extents, {window.border, footprint, window.origin}),
                   output_type(call, x.dtype()));
}

Array extreme_in_footprint(const Call& call, const Array& x, const Neighbourhood& window, bool largest) {
  const Array footprint = cast(call.array("footprint"), DType::boolean);
  if (!item_if_known<bool>(any(footprint)).value_or(true))
    refuse("{}: the footprint marks no item", call.name());
  const Array marks = window.squeezed(footprint);
  // An item that is marked stands in for those that are not.
  std::vector<Index> first{Ellipsis{}};
  std::int64_t position = item_if_known<std::int64_t>(argmax(marks)).value_or(0);
  for (auto extent = marks.shape().rbegin(); extent != marks.shape().rend(); position /= *extent++)
    first.insert(first.begin() + 1, Slice{position % *extent, position % *extent + 1});
  const Array windows = window.windows_of(window.padded(call.name(), x));
  return (largest ? max : min)(where(marks, windows, windows[first]), {window.window_axes()});
}

Array extreme_filter(const Call& call, bool largest) {
  Array x = call.array("input");
  check_not_complex(call.name(), x.dtype());
  const DType output = output_type(call, x.dtype());
  const Shape extents = window_extents(call, x);
  if (call.has("footprint"))
    return as_output(
        extreme_in_footprint(
            call, x, neighbourhood_from(call, x, extents, border_within(call, x.dtype(), call["mode"])),
            largest),
        output);
  const std::vector<std::size_t> axes = normal_axes(call.name(), call.axes("axes"), x.ndim());
  const Neighbourhood whole = neighbourhood_from(call, x, extents, {});
  for (std::size_t at = 0; at < axes.size(); ++at) {
    Neighbourhood line{Shape(x.ndim(), 1), Shape(x.ndim()),
                       border_within(call, x.dtype(), for_each_axis(call, "mode", axes.size())[at])};
    line.extents[axes[at]] = whole.extents[axes[at]];
    line.origin[axes[at]] = whole.origin[axes[at]];
    x = (largest ? max : min)(line.windows_of(line.padded(call.name(), x)), {line.window_axes()});
  }
  return as_output(x, output);
}

Array morphed(const Call& call, bool dilates) {
  check_not_complex(call.name(), call.array("input").dtype());
  Array x = cast(call.array("input"), DType::boolean);
  const std::size_t count = normal_axes(call.name(), call.axes("axes"), x.ndim()).size();
  const Array structure =
      cast(call.optional_array("structure")
               .value_or(binary_structure(call.context(), static_cast<std::int64_t>(count), 1)),
           DType::boolean);
  const Neighbourhood given =
      neighbourhood_from(call, x, structure.shape(), {PadMode::constant, call.truth("border_value")});
  const Neighbourhood window = dilates ? given.mirrored() : given;
  const Array marks = window.squeezed(
      dilates ? flipped(structure, normal_axes(call.name(), {}, structure.ndim())) : structure);
  const std::optional<Array> mask = call.optional_array("mask");
  if (mask && mask->shape() != x.shape())
    refuse_value(call.label("mask"), "of the input's shape", call["mask"]);
  const std::int64_t iterations = call.integer("iterations");
  for (std::int64_t done = 0; done < iterations || iterations < 1; ++done) {
    const Array windows = window.windows_of(window.padded(call.name(), x));
    const Array next = dilates ? any(windows & marks, {window.window_axes()})
                               : all(windows | ~marks, {window.window_axes()});
    const Array before = std::exchange(x, mask ? where(*mask, next, x) : next);
    if (iterations != 1 && item_if_known<bool>(all(x.eval() == before)).value_or(true)) break;
  }
  return cast(x, output_type(call, DType::boolean));
}

}  // namespace

void add_rank_filters(const Rows& rows) {
  const std::string of_filter =
      "(input, size=None, footprint=None, output=None, mode='reflect', cval=0.0, origin=0, *, axes=None)";
  rows.add("ndimage.median_filter" + of_filter, "The median of each item's window.", call_median_filter);
  rows.add("ndimage.minimum_filter" + of_filter, "The least item of each window.",
           [](const Call& call) { return extreme_filter(call, false); });
  rows.add("ndimage.maximum_filter" + of_filter, "The largest item of each window.",
           [](const Call& call) { return extreme_filter(call, true); });
  const std::string of_binary =
      "(input, structure=None, iterations=1, mask=None, output=None, border_value=0, origin=0, "
      "brute_force=False, *, axes=None)";
  rows.add("ndimage.binary_erosion" + of_binary, "True where the whole structure lies on true items.",
           [](const Call& call) { return morphed(call, false); });
  rows.add("ndimage.binary_dilation" + of_binary, "True where the structure reaches from a true item.",
           [](const Call& call) { return morphed(call, true); });
  rows.add("ndimage.generate_binary_structure(rank, connectivity)",
           "The neighbours that differ along at most so many axes.", [](const Call& call) {
             return binary_structure(call.context(), call.integer("rank"), call.integer("connectivity"));
           });
}

}  // namespace tilecl::detail
