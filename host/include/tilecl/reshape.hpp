#pragma once

#include <optional>
#include <tilecl/array.hpp>
#include <vector>

namespace tilecl {

/// One extent may be -1. It copies only if strides cannot express the new shape.
TILECL_API Array reshape(const Array& x, const Shape& shape);
/// Axis i of the result is axis `axes[i]` of x; by default they are reversed.
TILECL_API Array transpose(const Array& x, const Axes& axes = {});
/// A view with one more axis for each extent of the window; by default it slides along all axes.
TILECL_API Array sliding_window_view(const Array& x, const Shape& window, const Axes& axes = {});

/// Some of an array's items, by their positions in C order. The one at index i is at
/// offset + i[0] * strides[0] + i[1] * strides[1] + ...
struct Strided {
  Shape shape{};
  std::vector<std::int64_t> strides{};
  std::int64_t offset = 0;
};
/// A view of them. They may repeat.
TILECL_API Array as_strided(const Array& x, const Strided& items);
/// As Array::assign(). Each stride has to pass all that the smaller ones span, as with slices and transposes.
TILECL_API void assign_strided(Array& x, const Strided& items, const Operand& value);

/// Without an axis, the parts are flattened first.
TILECL_API Array concatenate(const std::vector<Array>& parts, std::optional<int> axis = 0);
TILECL_API Array stack(const std::vector<Array>& parts, int axis = 0);
/// Without axes, it rolls the flattened array. A single shift serves all the axes.
TILECL_API Array roll(const Array& x, const std::vector<std::int64_t>& shifts, const Axes& axes = {});

enum class PadMode { constant, edge, reflect, symmetric, wrap };

struct PadWidth {
  std::int64_t before = 0;
  std::int64_t after = 0;
};

struct PadOptions {
  PadMode mode = PadMode::constant;
  Number value = 0;  ///< For PadMode::constant.
};

/// Takes one width for each axis, or one for all.
TILECL_API Array pad(const Array& x, const std::vector<PadWidth>& widths, const PadOptions& options = {});

}  // namespace tilecl
