#include "host/ops/linalg/product_method.hpp"

#include <fmt/format.h>

#include <map>

#include "host/codegen/vendor_paths.hpp"
#include "host/ops/linalg/product_check.hpp"
#include "host/ops/linalg/product_kernel.hpp"
#include "host/ops/linalg/tuning.hpp"

namespace tilecl::detail {
namespace {

/// No document says how matrix units round, and some flush denormals.
bool passes_check(runtime::Device& device, const ProductMethod& method) {
  const ProductCheck check(device, method.operand);
  const auto multiply = [&](const Product& product) {
    const std::optional<WarpPlan> plan = plan_warps(device, method, product.size());
    if (!plan) throw runtime::LibraryError("the device's limits leave no room for the matrix units' tiles");
    try {
      multiply_in_warps(device, *plan, product);
    } catch (const runtime::Error& error) {
      if (error.blame() != runtime::Blame::request) throw;
      throw runtime::LibraryError(error.what());
    }
  };
  // NVIDIA's layouts are tested on its cards, and the emulation's on any device.
  const bool has_tested_layout = method.units == Units::nvidia_mma || method.units == Units::emulated;
  const std::string key =
      fmt::format("matrix units {} for {}, up to {} rows, in release {}", static_cast<int>(method.units),
                  name_of(method.operand), check.side(), TILECL_VERSION);
  return check.side() > 0 && device.passes(key, [&] {
    return check.keeps_items(multiply) && (has_tested_layout || check.accepts(multiply));
  });
}

struct CheckedUnits : runtime::Attachment {
  explicit CheckedUnits(runtime::Device& /*device*/) {}

  std::map<DType, bool> is_sound;
};

std::optional<Units> sound_units(runtime::Device& device, DType dtype) {
  const std::int64_t use = device.tuning()[tunables::matrix_units];
  if (use == 0) return std::nullopt;
  const auto named = static_cast<Units>(use);
  const std::optional<Units> units = named >= Units::amd_mfma ? named : half_units_of(device.description());
  if (!units) return std::nullopt;
  std::map<DType, bool>& is_sound = device.attachment<CheckedUnits>().is_sound;
  if (!is_sound.contains(dtype))
    is_sound[dtype] = passes_check(device, {*units, dtype, is_half(dtype) ? 0 : 3});
  return is_sound[dtype] ? units : std::nullopt;
}

}  // namespace

std::optional<ProductMethod> method_on_units(runtime::Device& device, const ProductSize& size, DType dtype,
                                             ProductPrecision precision) {
  if (dtype == DType::float64) {
    const bool has_units = ptx_level(device, 32) >= 9 && device.tuning()[tunables::matrix_units] != 0;
    return has_units ? std::optional(ProductMethod{Units::nvidia_double_mma, dtype}) : std::nullopt;
  }
  int slices = 0;
  if (!is_half(dtype)) {
    // Shorter sums take as long to store as to compute.
    constexpr std::int64_t shortest_sum = 64;
    slices = precision == ProductPrecision::full ? 3 : precision == ProductPrecision::tf32 ? 2 : 1;
    const double work =
        static_cast<double>(size.count * size.rows * size.columns) * static_cast<double>(size.depth);
    const bool gains = (slices < 3 || device.tuning()[tunables::three_slices] != 0) &&
                       size.depth >= shortest_sum &&
                       work >= static_cast<double>(device.tuning()[tunables::slices_least_work]);
    if (!gains) return std::nullopt;
  }
  const std::optional<Units> units = sound_units(device, dtype);
  return units ? std::optional(ProductMethod{*units, dtype, slices}) : std::nullopt;
}

}  // namespace tilecl::detail
