#pragma once

#include <optional>

#include "runtime/device.hpp"

namespace tilecl::detail {

/// The names in kernels/lib/matrix_units.cl, in the same order.
enum class Units {
  plain,
  nvidia_mma,
  nvidia_double_mma,
  amd_mfma,
  amd_wmma,
  intel_dpas_8,
  intel_dpas_16,
  emulated
};

/// What one multiply_add() takes.
struct UnitShape {
  std::int64_t warp_size;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t run;  ///< The sums that a work-item can store side by side.
};

/// Only that of plain units depends on the size of an item.
UnitShape shape_of(Units units, std::int64_t item_bytes);

/// The units for float16 and bfloat16 that a device has, by what its driver says.
std::optional<Units> half_units_of(const runtime::Description& device);

}  // namespace tilecl::detail
