#include "host/io/shades.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "host/core/refuse.hpp"
#include "host/core/types.hpp"

namespace tilecl::detail {
namespace {

double double_at(const std::byte* item) {
  double value = 0;
  std::memcpy(&value, item, sizeof value);
  return value;
}

std::array<double, 2> finite_range(const Array& x) {
  if (x.dtype() == DType::boolean) return {0, 1};
  std::array range{HUGE_VAL, -HUGE_VAL};
  in_order(x, DType::float64, 1, [&](std::span<const std::byte> bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(double)) {
      if (const double value = double_at(&bytes[at]); std::isfinite(value))
        range = {std::min(range[0], value), std::max(range[1], value)};
    }
  });
  return range;
}

}  // namespace

void check_range(const Saved& saved) {
  if (!saved.options.range) return;
  const auto [low, high] = *saved.options.range;
  if (!std::isfinite(low) || !std::isfinite(high) || low >= high)
    refuse("\"range\" has to be [low, high], finite and with low below high, not [{}, {}]", low, high);
  if (kind_of(saved.items.dtype()) == Kind::complex)
    refuse("complex items have no \"range\"; take real(), imag() or abs() first");
}

void shades_in_order(const Saved& saved, std::int64_t run,
                     const std::function<void(std::span<const std::byte>)>& take) {
  const std::array range = saved.options.range ? *saved.options.range : finite_range(saved.items);
  // The span of two doubles may overflow a third.
  const long double low = range[0];
  const long double high = range[1];
  std::vector<std::byte> shades;
  in_order(saved.items, DType::float64, run, [&](std::span<const std::byte> bytes) {
    shades.resize(bytes.size() / sizeof(double));
    for (std::size_t at = 0; at < shades.size(); ++at) {
      const long double share = (double_at(&bytes[at * sizeof(double)]) - low) / (high - low);
      shades[at] = static_cast<std::byte>(share > 0 ? std::lrint(255 * std::min(share, 1.0L)) : 0);
    }
    take(shades);
  });
}

}  // namespace tilecl::detail
