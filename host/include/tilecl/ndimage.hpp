#pragma once

#include <tilecl/array.hpp>
#include <tilecl/reshape.hpp>

// As in scipy.ndimage, for any number of axes. Its linear filters are sums over sliding_window_view() of
// pad().
namespace tilecl {

struct MedianFilterOptions {
  /// SciPy's mode 'reflect' is PadMode::symmetric, and its 'mirror' is PadMode::reflect.
  PadOptions border{PadMode::symmetric};
  std::optional<Array> footprint{};  ///< Which items of the window count; by default all.
  Shape origin{};                    ///< For each axis, how far the window is moved back from its centre.
};

/// Each window's middle item, or the larger of the middle two. NaN counts as the largest.
TILECL_API Array median_filter(const Array& x, const Shape& window, const MedianFilterOptions& options = {});

struct Labels {
  Array labels;  ///< 0 where x is, and otherwise from 1 on, in the C order of each region's first item.
  std::int64_t count = 0;
};

/// Numbers the connected regions of items that are not 0. `structure` has 3 items along each axis, and marks
/// the neighbours; by default those that share a face.
TILECL_API Labels label(const Array& x, const std::optional<Array>& structure = {});

}  // namespace tilecl
