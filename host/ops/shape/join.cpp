#include <algorithm>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/extend.hpp"
#include "host/ops/index/indexing.hpp"
#include "runtime/base/arithmetic.hpp"

// Functions that lay arrays side by side.
namespace tilecl {

using namespace detail;

namespace {

/// Two or three stored parts as a way of loading them, if they can be that. More would be loaded for each
/// item.
std::optional<Array> joined_lazily(const std::vector<Array>& parts, std::size_t axis, const Shape& shape,
                                   DType dtype) {
  constexpr std::size_t most_parts = 3;
  // A smaller copy is cheaper than the kernels that would have to be built.
  constexpr std::int64_t least_items = 1 << 16;
  const auto is_plain = [&](const Array& part) { return part.dtype() == dtype && !is_computed(part); };
  if (parts.size() > most_parts || count_items(shape) < least_items || !std::ranges::all_of(parts, is_plain))
    return std::nullopt;
  Layout places{0, Shape(shape.size())};
  places.strides[axis] = 1;
  std::optional<Array> result;
  std::int64_t start = 0;
  for (const Array& part : parts) {
    Extension extension{Border::edge};
    for (const std::int64_t size : shape) extension.axes.push_back({size});
    extension.axes[axis].before = start;
    const std::optional<Array> stretched = extended(part, std::move(extension));
    if (!stretched) return std::nullopt;
    result =
        result ? where(addresses(engine_of(part), shape, places) < start, *result, *stretched) : *stretched;
    start += part.shape()[axis];
  }
  return result;
}

Array joined(std::string_view function, const std::vector<Array>& parts, std::int64_t given_axis) {
  const Array& first = parts.front();
  const std::size_t axis = normal_axis(function, given_axis, first.shape().size());
  Shape shape = first.shape();
  shape[axis] = 0;
  // Starting from the highest kind keeps int16, uint16 and float32 at float32.
  DType dtype = std::ranges::max(parts, {}, [](const Array& part) { return kind_of(part.dtype()); }).dtype();
  for (const Array& part : parts) {
    check_engine(function, part, engine_of(first));
    Shape expected = first.shape();
    if (part.ndim() == first.ndim()) expected[axis] = part.shape()[axis];
    if (part.shape() != expected) {
      refuse("{}: the shapes {} and {} differ along another axis than {}", function,
             shape_text(first.shape()), shape_text(part.shape()), axis);
    }
    shape[axis] += expected[axis];
    check_shape(function, shape);
    dtype = promote(dtype, part.dtype());
  }
  if (parts.size() == 1) return first;

  dtype = engine_of(first)->precision().by_default(dtype);
  if (std::optional<Array> loaded = joined_lazily(parts, axis, shape, dtype)) return *loaded;

  Array result = uninitialised(engine_of(first), shape, dtype);
  std::int64_t start = 0;
  for (const Array& part : parts) {
    result.assign(along(axis, Slice{start, start + part.shape()[axis]}), part);
    start += part.shape()[axis];
  }
  return result;
}

/// The `width` items that continue x past the end of an axis.
Array margin_after(const Array& x, std::size_t axis, std::int64_t width, const PadOptions& options) {
  Shape shape = x.shape();
  const std::int64_t extent = std::exchange(shape[axis], width);
  if (width == 0) return zeros(x.context(), shape, x.dtype());
  if (options.mode == PadMode::constant) return full(x.context(), shape, options.value, x.dtype());
  if (extent == 0) {
    refuse("pad: axis {} of the shape {} is empty, so only a constant can extend it", axis,
           shape_text(x.shape()));
  }
  if (options.mode == PadMode::edge || extent == 1)
    return full(x.context(), shape, x[along(axis, Slice{-1})]);

  const std::vector<Index> once = along(axis, Slice{options.mode == PadMode::reflect ? 1 : 0});
  Array period = options.mode == PadMode::wrap ? x : x[along(axis, Slice{.step = -1})][once];
  if (width > period.shape()[axis]) {
    if (options.mode != PadMode::wrap)
      period = joined("pad", {period, x[once]}, static_cast<std::int64_t>(axis));
    Shape repeats = period.shape();
    repeats.insert(repeats.begin() + static_cast<std::ptrdiff_t>(axis), divide_up(width, repeats[axis]));
    shape[axis] = repeats[axis] * repeats[axis + 1];
    period = reshape(full(x.context(), repeats, period[along(axis, NewAxis{})]), shape);
  }
  return period[along(axis, Slice{0, width})];
}

Array rolled_along(const Array& x, std::size_t axis, std::int64_t shift) {
  const std::int64_t extent = x.shape()[axis];
  const std::int64_t before = (shift % extent + extent) % extent;
  if (before == 0) return x;
  Extension extension;
  for (const std::int64_t size : x.shape()) extension.axes.push_back({size});
  extension.axes[axis].before = before;
  if (std::optional<Array> loaded = extended(x, std::move(extension))) return *loaded;
  return joined("roll", {x[along(axis, Slice{-before})], x[along(axis, Slice{0, -before})]},
                static_cast<std::int64_t>(axis));
}

Border border_of(PadMode mode) {
  constexpr std::array borders{Border::constant, Border::edge, Border::reflect, Border::symmetric,
                               Border::wrap};
  return borders.at(static_cast<std::size_t>(mode));
}

/// The padded array as a way of loading x, if it can be one.
std::optional<Array> padded_lazily(const Array& x, const std::vector<PadWidth>& widths,
                                   const PadOptions& options) {
  Extension extension{border_of(options.mode)};
  bool has_margin = false;
  for (std::size_t axis = 0; axis < x.shape().size(); ++axis) {
    const auto [before, after] = widths[axis % widths.size()];
    check_shape("pad", {before});
    check_shape("pad", {after});
    extension.axes.push_back({before + x.shape()[axis] + after, before});
    has_margin = has_margin || before + after > 0;
  }
  if (!has_margin) return x;
  if (options.mode == PadMode::constant)
    extension.fill = *expression_of(full(x.context(), {}, options.value, x.dtype())).as_constant();
  return extended(x, std::move(extension));
}

}  // namespace

Array concatenate(const std::vector<Array>& parts, std::optional<int> axis) {
  if (parts.empty()) refuse("concatenate: there has to be at least one array");
  if (axis) return joined("concatenate", parts, *axis);
  std::vector<Array> flat;
  flat.reserve(parts.size());
  for (const Array& part : parts) flat.push_back(reshape(part, {part.size()}));
  return joined("concatenate", flat, 0);
}

Array stack(const std::vector<Array>& parts, int axis) {
  if (parts.empty()) refuse("stack: there has to be at least one array");
  const Shape& shape = parts.front().shape();
  const std::size_t place = normal_axis("stack", axis, shape.size() + 1);
  std::vector<Array> layers;
  for (const Array& part : parts) {
    if (part.shape() != shape)
      refuse("stack: the shapes {} and {} differ", shape_text(shape), shape_text(part.shape()));
    layers.push_back(part[along(place, NewAxis{})]);
  }
  return joined("stack", layers, axis);
}

Array roll(const Array& x, const std::vector<std::int64_t>& shifts, const Axes& axes) {
  if (!axes.list()) return reshape(roll(reshape(x, {x.size()}), shifts, 0), x.shape());
  const std::vector<std::size_t> rolled = normal_axes("roll", axes, x.shape().size(), false);
  if (shifts.size() != rolled.size() && shifts.size() != 1 && rolled.size() != 1) {
    refuse("roll: {} shifts do not match {} axes", shifts.size(), rolled.size());
  }
  if (x.size() == 0 || shifts.empty() || rolled.empty()) return x;
  Array result = x;
  for (std::size_t at = 0; at < std::max(shifts.size(), rolled.size()); ++at)
    result = rolled_along(result, rolled[at % rolled.size()], shifts[at % shifts.size()]);
  return result;
}

Array pad(const Array& x, const std::vector<PadWidth>& widths, const PadOptions& options) {
  if (widths.size() != 1 && widths.size() != x.shape().size()) {
    refuse("pad: {} pairs of widths do not match the shape {}", widths.size(), shape_text(x.shape()));
  }
  if (std::optional<Array> loaded = padded_lazily(x, widths, options)) return *loaded;
  Array result = x;
  for (std::size_t axis = 0; axis < x.shape().size(); ++axis) {
    const PadWidth width = widths[axis % widths.size()];
    if (width.before + width.after == 0) continue;
    // The margin before is the margin after of the mirror image, mirrored.
    const std::vector<Index> mirror = along(axis, Slice{.step = -1});
    const Array before = margin_after(result[mirror], axis, width.before, options)[mirror];
    result = joined("pad", {before, result, margin_after(result, axis, width.after, options)},
                    static_cast<std::int64_t>(axis));
  }
  return result;
}

}  // namespace tilecl
