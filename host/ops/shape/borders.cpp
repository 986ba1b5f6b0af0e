#include "host/ops/shape/borders.hpp"

#include <algorithm>
#include <tilecl/create.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/extend.hpp"
#include "host/ops/index/indexing.hpp"
#include "runtime/base/arithmetic.hpp"

// Functions that continue an array past its ends.
namespace tilecl {

using namespace detail;

namespace {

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
    if (options.mode != PadMode::wrap) period = concatenate({period, x[once]}, static_cast<int>(axis));
    Shape repeats = period.shape();
    repeats.insert(repeats.begin() + static_cast<std::ptrdiff_t>(axis), divide_up(width, repeats[axis]));
    shape[axis] = repeats[axis] * repeats[axis + 1];
    period = reshape(full(x.context(), repeats, period[along(axis, NewAxis{})]), shape);
  }
  return period[along(axis, Slice{0, width})];
}

/// The margin before is the margin after of the mirror image, mirrored.
Array margin_before(const Array& x, std::size_t axis, std::int64_t width, const PadOptions& options) {
  const std::vector<Index> mirror = along(axis, Slice{.step = -1});
  return margin_after(x[mirror], axis, width, options)[mirror];
}

/// Pads as many leading axes as there are widths, with a copy for each.
Array padded_in_turn(Array x, std::span<const PadWidth> widths, const PadOptions& options) {
  for (std::size_t axis = 0; axis < widths.size(); ++axis) {
    const auto [before, after] = widths[axis];
    if (before + after == 0) continue;
    x = concatenate({margin_before(x, axis, before, options), x, margin_after(x, axis, after, options)},
                    static_cast<int>(axis));
  }
  return x;
}

/// Copies x once, and then fills in the margins. There is a width for each axis.
Array padded_copy(const Array& x, std::span<const PadWidth> widths, const PadOptions& options) {
  Shape shape = x.shape();
  std::vector<Index> place;
  for (std::size_t axis = 0; axis < widths.size(); ++axis) {
    place.emplace_back(Slice{widths[axis].before, widths[axis].before + shape[axis]});
    shape[axis] += widths[axis].before + widths[axis].after;
  }
  check_shape("pad", shape);
  Array result = uninitialised(engine_of(x), shape, x.dtype());
  result.assign(place, x);
  for (std::size_t axis = 0; axis < widths.size(); ++axis) {
    const auto fill = [&](const Slice& side, const Array& margin) {
      place[axis] = side;
      if (margin.shape()[axis] > 0) result.assign(place, padded_in_turn(margin, widths.first(axis), options));
    };
    const auto [before, after] = widths[axis];
    fill({0, before}, margin_before(x, axis, before, options));
    fill({shape[axis] - after}, margin_after(x, axis, after, options));
    place[axis] = Slice{};
  }
  return result;
}

/// A roll by a few items as a slice of one copy with wrapped margins, which all such rolls of x share.
std::optional<Array> rolled_as_slice(const Array& x, const Shape& shifts) {
  constexpr std::int64_t margin = 4;
  constexpr std::int64_t shortest_axis = 32 * margin;
  std::vector<PadWidth> widths;
  std::vector<Index> slices;
  Shape shape;
  for (std::size_t axis = 0; axis < shifts.size(); ++axis) {
    const std::int64_t extent = x.shape()[axis];
    const std::int64_t width = extent < shortest_axis ? 0 : margin;
    const std::int64_t shift = 2 * shifts[axis] > extent ? shifts[axis] - extent : shifts[axis];
    if (std::abs(shift) > width) return std::nullopt;
    widths.push_back({width, width});
    slices.emplace_back(Slice{width - shift, width - shift + extent});
    shape.push_back(extent + 2 * width);
  }
  return shared_wrapped_copy(x, shape, [&] { return padded_copy(x, widths, {PadMode::wrap}); })[slices];
}

/// There is a shift for each axis, from 0 up to its extent.
Array rolled(Array x, const Shape& shifts) {
  if (std::ranges::max(shifts) == 0) return x;
  Extension extension;
  for (std::size_t axis = 0; axis < shifts.size(); ++axis)
    extension.axes.push_back({x.shape()[axis], shifts[axis]});
  if (std::optional<Array> loaded = extended(x, std::move(extension))) return *loaded;
  if (std::optional<Array> slice = rolled_as_slice(x, shifts)) return *slice;
  for (std::size_t axis = 0; axis < shifts.size(); ++axis) {
    if (shifts[axis] == 0) continue;
    x = concatenate({x[along(axis, Slice{-shifts[axis]})], x[along(axis, Slice{0, -shifts[axis]})]},
                    static_cast<int>(axis));
  }
  return x;
}

constexpr std::array borders_by_mode{Border::constant, Border::edge, Border::reflect, Border::symmetric,
                                     Border::wrap};

/// The padded array as a way of loading x, if it can be one.
std::optional<Array> padded_lazily(const Array& x, const std::vector<PadWidth>& widths,
                                   const PadOptions& options) {
  Extension extension{borders_by_mode.at(static_cast<std::size_t>(options.mode))};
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

Array detail::array_of_extension(const std::shared_ptr<Engine>& engine,
                                 const std::shared_ptr<Storage>& storage, const Extension& extension) {
  Shape shape;
  Layout layout{extension.origin};
  Shape shifts;
  std::vector<PadWidth> widths;
  for (const ExtendedAxis& axis : extension.axes) {
    shape.push_back(axis.extent);
    layout.strides.push_back(axis.stride);
    shifts.push_back(axis.before);
    widths.push_back({axis.before, axis.size - axis.before - axis.extent});
  }
  const Array x = make_array(engine, Expression::load(shape, {storage, layout}));
  if (is_roll(extension)) return rolled(x, shifts);
  const auto mode =
      static_cast<PadMode>(std::ranges::find(borders_by_mode, extension.border) - borders_by_mode.begin());
  return pad(x, widths, {mode, number_of(extension.fill)});
}

Array roll(const Array& x, const std::vector<std::int64_t>& shifts, const Axes& axes) {
  if (!axes.list()) return reshape(roll(reshape(x, {x.size()}), shifts, 0), x.shape());
  const std::vector<std::size_t> chosen = normal_axes("roll", axes, x.shape().size(), false);
  if (shifts.size() != chosen.size() && shifts.size() != 1 && chosen.size() != 1) {
    refuse("roll: {} shifts do not match {} axes", shifts.size(), chosen.size());
  }
  if (x.size() == 0 || shifts.empty() || chosen.empty()) return x;
  Shape totals(x.shape().size());
  for (std::size_t at = 0; at < std::max(shifts.size(), chosen.size()); ++at) {
    const std::size_t axis = chosen[at % chosen.size()];
    const std::int64_t extent = x.shape()[axis];
    totals[axis] = (totals[axis] + shifts[at % shifts.size()] % extent + extent) % extent;
  }
  return rolled(x, totals);
}

Array pad(const Array& x, const std::vector<PadWidth>& widths, const PadOptions& options) {
  if (widths.size() != 1 && widths.size() != x.shape().size()) {
    refuse("pad: {} pairs of widths do not match the shape {}", widths.size(), shape_text(x.shape()));
  }
  if (std::optional<Array> loaded = padded_lazily(x, widths, options)) return *loaded;
  const std::vector<PadWidth> each = widths.size() == 1 ? std::vector(x.shape().size(), widths[0]) : widths;
  return x.size() == 0 ? padded_in_turn(x, each, options) : padded_copy(x, each, options);
}

}  // namespace tilecl
