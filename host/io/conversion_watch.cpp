#include "host/io/conversion_watch.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <vector>

#include "host/core/convert.hpp"
#include "host/core/halves.hpp"
#include "host/io/item_text.hpp"

namespace tilecl::detail {
namespace {

/// The numbers that a conversion to a type keeps, but for digits of a fraction.
class KeptNumbers {
 public:
  explicit KeptNumbers(DType dtype)
      : dtype_(dtype), is_real_(is_inexact(dtype)), largest_(is_real_ ? largest_finite(dtype) : 0) {
    const int digits = traits_of(dtype).digits;
    most_ = UINT64_MAX >> (64 - digits);
    most_negative_ = is_unsigned(dtype) ? 0 : most_ + 1;
    end_ = std::ldexp(1.0, digits);
  }

  template <class T>
  bool has_all() const {
    if constexpr (std::is_integral_v<T>) {
      return has(std::numeric_limits<T>::min()) && has(std::numeric_limits<T>::max());
    } else {
      return is_real_ && end_ >= std::ldexp(1.0, std::numeric_limits<T>::digits);
    }
  }

  bool has(std::integral auto value) const {
    const bool is_negative = std::cmp_less(value, 0);
    const std::uint64_t size =
        is_negative ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
    return size <= (is_negative ? most_negative_ : most_) ||
           (is_real_ && size >> std::countr_zero(size) <= most_ && static_cast<double>(size) <= largest_);
  }

  bool has(double value) const {
    // From here on, so many doubles are whole by chance that none is taken for a count.
    constexpr double measured = 0x1p42;
    if (value < end_ && value >= -static_cast<double>(most_negative_)) return true;
    if (!is_real_) return value < 0 && std::trunc(value) == -static_cast<double>(most_negative_);
    const float nearest = is_half(dtype_) ? nearest_half(value, dtype_) : static_cast<float>(value);
    if (std::isinf(nearest)) return std::isinf(value);
    return std::abs(value) >= measured || value != std::trunc(value) || nearest == value;
  }

 private:
  DType dtype_;
  bool is_real_;
  double largest_;
  std::uint64_t most_;
  std::uint64_t most_negative_;
  double end_;
};

/// The first of every `step`-th T from `first` on that fails the test.
template <class T, class Test>
std::optional<T> first_failing(std::span<const std::byte> items, std::size_t first, std::size_t step,
                               Test test) {
  T value{};
  for (std::size_t at = first * sizeof value; at < items.size(); at += step * sizeof value) {
    std::memcpy(&value, &items[at], sizeof value);
    if (!test(value)) return value;
  }
  return std::nullopt;
}

struct Loss {
  std::string number;
  DType keeper;
};

/// A Part is an item, or a half of a complex one.
template <class Part>
std::optional<Loss> first_loss(std::span<const std::byte> items, DType own, DType dtype) {
  if (kind_of(own) == Kind::complex && kind_of(dtype) != Kind::complex) {
    if (const auto dropped = first_failing<Part>(items, 1, 2, [](Part part) { return part == 0; }))
      return Loss{"the imaginary part " + item_text(*dropped, Style::text), own};
  }
  const KeptNumbers kept(dtype);
  if (kept.has_all<Part>()) return std::nullopt;
  const auto lost = first_failing<Part>(items, 0, 1, [&](Part part) { return kept.has(part); });
  if (!lost) return std::nullopt;
  // Unlike float64, int64 is there on every device.
  const bool is_count = kind_of(own) == Kind::real && is_inexact(dtype) && *lost == std::trunc(*lost) &&
                        KeptNumbers(DType::int64).has(*lost);
  return Loss{item_text(*lost, Style::text), is_count ? DType::int64 : own};
}

std::optional<Loss> loss_in(std::span<const std::byte> items, DType own, DType dtype) {
  if (is_half(own)) {
    if (promote(own, dtype) == dtype) return std::nullopt;
    std::vector<float> floats(items.size() / size_of(own));
    convert(items.data(), own, std::as_writable_bytes(std::span(floats)).data(), DType::float32,
            floats.size());
    return first_loss<float>(std::as_bytes(std::span(floats)), own, dtype);
  }
  return with_type(real_part(own), [&]<class T>(T /*zero*/) -> std::optional<Loss> {
    if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>)
      return first_loss<T>(items, own, dtype);
    return std::nullopt;
  });
}

}  // namespace

void ConversionWatch::check(const std::string& file, std::span<const std::byte> items, DType own) {
  if (has_told_ || dtype_ == DType::boolean) return;
  const std::optional<Loss> loss = loss_in(items, own, dtype_);
  if (!loss || has_told_.exchange(true)) return;
  engine_.post_notice(fmt::format(R"({}: {} cannot hold {}; "dtype": "{}" keeps it)", file, name_of(dtype_),
                                  loss->number, name_of(loss->keeper)));
}

}  // namespace tilecl::detail
