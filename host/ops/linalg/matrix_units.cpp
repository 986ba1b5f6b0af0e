#include "host/ops/linalg/matrix_units.hpp"

#include <algorithm>

namespace tilecl::detail {

UnitShape shape_of(Units units, std::int64_t item_bytes) {
  switch (units) {
    case Units::plain:
      return {32, 128 / item_bytes, 16, 1};
    case Units::nvidia_mma:
      return {32, 16, 16, 4};
    case Units::nvidia_double_mma:
      return {32, 16, 16, 2};
    case Units::amd_mfma:
      return {64, 16, 16, 1};
    case Units::amd_wmma:
      return {32, 16, 16, 1};
    case Units::intel_dpas_8:
      return {8, 8, 8, 1};
    case Units::intel_dpas_16:
      return {16, 8, 16, 1};
    case Units::emulated:
      break;
  }
  return {32, 16, 16, 4};
}

std::optional<Units> half_units_of(const runtime::Description& device) {
  if (!device.limits.vendor_paths) return std::nullopt;
  if (device.compute_capability >= 8) return Units::nvidia_mma;
  if (device.is_on_rocm()) {
    // gfx908 lacks the instruction for 16 terms of bfloat16, and gfx12 lays its fragments out differently.
    for (const char* chips : {"gfx90a", "gfx94", "gfx95"}) {
      if (device.name.starts_with(chips)) return Units::amd_mfma;
    }
    if (device.name.starts_with("gfx11")) return Units::amd_wmma;
  }
  if (!device.has_intel_matrix_units || device.sub_group_widths.empty()) return std::nullopt;
  return std::ranges::min(device.sub_group_widths) == 8 ? Units::intel_dpas_8 : Units::intel_dpas_16;
}

}  // namespace tilecl::detail
