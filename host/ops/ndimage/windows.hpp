#pragma once

#include <tilecl/reshape.hpp>

namespace tilecl::detail {

/// Where the window of each item lies. It has an extent and an origin for each axis.
struct Neighbourhood {
  Shape extents;
  Shape origin;  ///< How far the window is moved back from its centre, which is item `extent / 2`.
  PadOptions border;

  /// The one that covers the same items as its mirror image would.
  Neighbourhood mirrored() const;
  /// Extends x so that each of its items has a whole window. It refuses a window that does not hold its own
  /// item.
  Array padded(std::string_view function, const Array& x) const;
  /// The windows of a padded array. Only their extents above 1 get an axis.
  Array windows_of(const Array& padded) const;
  /// Those last axes.
  Axes window_axes() const;
  /// An array of the window's shape, with just those axes.
  Array squeezed(const Array& weights) const;
};

/// The neighbours, and the item itself, that differ from it along at most `connectivity` axes.
Array binary_structure(const Context& context, std::int64_t ndim, std::int64_t connectivity);

}  // namespace tilecl::detail
