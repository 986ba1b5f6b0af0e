#pragma once

#include <vector>

#include "host/core/convert.hpp"

namespace tilecl::detail {

/// What lies beyond an array's ends, as for NumPy's pad. kernels/lib/borders.cl has a function for each.
enum class Border : char { constant, edge, reflect, symmetric, wrap };

struct ExtendedAxis {
  std::int64_t size = 1;
  std::int64_t before = 0;  ///< Where the stored items start along it.
  std::int64_t extent = 1;  ///< Of the stored items.
  std::int64_t stride = 0;  ///< In their storage.

  bool has_border() const { return before != 0 || size != extent; }
};

/// A padded or rolled array that is not stored: each of its items is loaded from the array that it extends.
/// No border reaches further than one copy of that.
struct Extension {
  Border border = Border::wrap;
  std::vector<ExtendedAxis> axes{};
  Scalar fill{};            ///< For Border::constant.
  std::int64_t origin = 0;  ///< The address of the first stored item.
};

}  // namespace tilecl::detail
