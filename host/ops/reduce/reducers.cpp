#include "host/ops/reduce/reducers.hpp"

#include <fmt/format.h>

#include <bit>
#include <climits>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <stdexcept>
#include <vector>

// Compiles kernels/reduce/reducers/ as C++, for the partial states that the CPU finishes.
namespace tilecl::detail {
namespace {

// What kernels/lib/ gives the reducers on a device.

/// Aligned as OpenCL's vectors are, so that a state has the same bytes on both sides.
template <class R>
struct alignas(2 * sizeof(R)) Pair : std::complex<R> {
  using std::complex<R>::complex;
  Pair(std::complex<R> value) : std::complex<R>(value) {}
};

template <class T>
bool is_nan(T a) {
  return std::isnan(std::real(a)) || std::isnan(std::imag(a));
}
template <class T>
bool is_less(T a, T b) {
  if constexpr (std::is_arithmetic_v<T>) {
    return a < b;
  } else {
    return !is_nan(a) && !is_nan(b) && std::pair(a.real(), a.imag()) < std::pair(b.real(), b.imag());
  }
}
template <class T>
T minimum(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    if (a == b) return std::signbit(a) ? a : b;
  }
  return is_nan(b) || is_less(b, a) ? b : a;
}
template <class T>
T maximum(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    if (a == b) return std::signbit(a) ? b : a;
  }
  return is_nan(b) || is_less(a, b) ? b : a;
}
template <class T>
T times(T a, T b) {
  return a * b;
}
auto divide_parts(auto a, auto b) { return a / b; }
template <class T>
int exponent_of(T a) {
  const auto larger = std::max(std::abs(std::real(a)), std::abs(std::imag(a)));
  return std::isfinite(larger) && larger != 0 ? std::ilogb(larger) : 0;
}
template <class T>
T scaled(T a, int exponent) {
  if constexpr (std::is_class_v<T>) {
    return T(std::ldexp(a.real(), exponent), std::ldexp(a.imag(), exponent));
  } else {
    return std::ldexp(a, exponent);
  }
}
/// A float in every part of T; for an integer, `whole`.
template <class T>
T special(float value, T whole) {
  if constexpr (std::is_class_v<T>) return T(value, value);
  return std::is_integral_v<T> ? whole : static_cast<T>(value);
}
using uint = std::uint32_t;
using ulong = std::uint64_t;
ulong clz(ulong bits) { return std::countl_zero(bits); }
template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, uint, ulong>;
using std::fabs;
using std::hypot;

#define INLINE
#define DIVIDE(a, b) ((a) / (b))
#define SQRT std::sqrt
#define PARTIAL auto
#define PADDING
#define UNROLLED_BY(count)
#define BITS_OF(a) (ulong{std::bit_cast<Bits<value_t>>(a)})
#define FROM_BITS(bits) std::bit_cast<value_t>(static_cast<Bits<value_t>>(bits))
#define ONE 1
#define LOWEST special(-INFINITY, std::numeric_limits<value_t>::lowest())
#define HIGHEST special(INFINITY, std::numeric_limits<value_t>::max())
#define NOT_A_NUMBER special(NAN, value_t{})
#define REDUCER template <class value_t, class number_t, class real_t, class result_t>

/// The reducers' types for items of type T, on the device and, wider, on the host.
template <class T>
struct Types {
  using Value = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
  using Narrow = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
  using WideReal = std::conditional_t<std::is_same_v<T, double>, long double, double>;
  using Wide = std::conditional_t<std::is_integral_v<T>, std::uint64_t, WideReal>;
};
template <class R>
struct Types<std::complex<R>> {
  using Value = Pair<R>;
  using Narrow = Pair<R>;
  using WideReal = typename Types<R>::WideReal;
  using Wide = Pair<WideReal>;
};

template <class OnDevice, class OnHost>
class States : public HostStates {
 public:
  States(const Switches& switches, DType result, std::int64_t outputs)
      : reducer_{switches}, result_(result), states_(outputs, reducer_.identity()) {}

  void merge(std::int64_t first_output, std::int64_t outputs, std::int64_t splits,
             const std::byte* partials) override {
    for (std::int64_t output = 0; output < outputs; ++output) {
      typename OnHost::State state = states_[first_output + output];
      for (std::int64_t split = 0; split < splits; ++split) {
        typename OnDevice::State partial;
        std::memcpy(&partial, partials + (split * outputs + output) * sizeof partial, sizeof partial);
        state = reducer_.merge(state, partial);
      }
      states_[first_output + output] = state;
    }
  }

  std::span<const std::byte> bytes() const override { return std::as_bytes(std::span(states_)); }

  void merge_all(std::span<const std::byte> others) override {
    for (typename OnHost::State& state : states_) {
      typename OnHost::State other;
      std::memcpy(&other, others.data(), sizeof other);
      state = reducer_.merge(state, other);
      others = others.subspan(sizeof other);
    }
  }

  Scalar finish(std::int64_t output, double ddof) const override {
    const auto value = reducer_.finish(states_[output], ddof);
    Scalar result{result_};
    std::memcpy(result.bytes.data(), &value, sizeof value);
    return cast(result, result_);
  }

 private:
  mutable OnHost reducer_;

  DType result_;
  std::vector<typename OnHost::State> states_;
};

DType real_type(DType dtype) { return is_inexact(dtype) ? real_part(dtype) : DType::float32; }

/// Members that fill an item up to eight bytes.
std::string padding_after(DType dtype) {
  std::string members;
  for (std::int64_t bytes = item_bytes(dtype); bytes < 8; bytes *= 2)
    members += fmt::format("{} spare{}; ", opencl_name(unsigned_type(bytes)), bytes);
  return members;
}

/// The source for every setting of the switches, so that a call formats nothing.
class Preambles {
 public:
  Preambles(std::string_view file, DType dtype, DType result) {
    for (std::size_t bits = 0; bits < texts_.size(); ++bits) {
      texts_.at(bits) = reducer_source(
          file, dtype, result,
          {(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0, (bits & 8) != 0, (bits & 16) != 0});
    }
  }

  std::string_view operator[](const Switches& on) const {
    return texts_.at((on.largest ? 1 : 0) + (on.skip_nan ? 2 : 0) + (on.take_root ? 4 : 0) +
                     (on.standardise ? 8 : 0) + (on.to_odd ? 16 : 0));
  }

 private:
  std::array<std::string, 32> texts_;
};

/// The items that a reducer takes. Narrower integers are widened before they are summed.
enum class Takes { all, summands, wide_integers, inexact, real, integer_or_real };
/// A reducer that gives a position also takes one with each item.
enum class Gives { value, position };

template <class T>
constexpr bool is_among(Takes takes) {
  constexpr bool is_wide_integer = std::is_integral_v<T> && sizeof(T) == 8;
  switch (takes) {
    case Takes::summands:
      return is_wide_integer || !std::is_integral_v<T>;
    case Takes::wide_integers:
      return is_wide_integer;
    case Takes::inexact:
      return !std::is_integral_v<T>;
    case Takes::real:
      return std::is_floating_point_v<T>;
    case Takes::integer_or_real:
      return std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;
    default:
      return true;
  }
}

struct Entry {
  std::string_view name;
  std::string_view file;
  /// It gives nothing for a type that the file does not take.
  std::optional<Reducer> (*make)(std::string_view file, DType dtype, const Switches& switches, double ddof);
};

std::vector<Entry>& registry() {
  static std::vector<Entry> entries;
  return entries;
}

/// Makes a file known to make_reducer(). Files that take different types may share a name.
template <template <class...> class Template, Takes takes, Gives gives = Gives::value>
class Descriptor {
 public:
  explicit Descriptor(std::string_view name) noexcept : Descriptor(name, name) {}
  Descriptor(std::string_view name, std::string_view file) noexcept {
    registry().push_back({name, file, make});
  }

 private:
  static std::optional<Reducer> make(std::string_view file, DType dtype, const Switches& switches,
                                     double ddof) {
    return with_type(dtype, [&]<class T>(T /*zero*/) -> std::optional<Reducer> {
      if constexpr (is_among<T>(takes)) return instantiate<T>(file, switches, ddof);
      return std::nullopt;
    });
  }

  template <class T>
  static Reducer instantiate(std::string_view file, const Switches& switches, double ddof) {
    using Value = typename Types<T>::Value;
    using Real = typename Types<T>::WideReal;
    using Result = std::conditional_t<gives == Gives::position, std::int64_t, Value>;
    using OnDevice = Template<Value, typename Types<T>::Narrow, Real, Result>;
    using OnHost = Template<Value, typename Types<T>::Wide, Real, Result>;
    constexpr DType result = gives == Gives::position ? DType::int64 : dtype_of<T>();
    static const Preambles preambles(file, dtype_of<T>(), result);
    return {.preamble = preambles[switches],
            .state_bytes = sizeof(typename OnDevice::State),
            .result = result,
            .real = real_type(dtype_of<T>()),
            .takes_position = gives == Gives::position,
            .ddof = ddof,
            .host_states = [=](std::int64_t outputs) {
              return std::make_unique<States<OnDevice, OnHost>>(switches, DType{result}, outputs);
            }};
  }
};

// The reducers share one signature, so each ignores some parameters.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#ifdef __clang__
// They join conditions with & and |, which keeps branches out of the kernels.
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#endif

REDUCER struct Sum : Switches {
#include "kernels/reduce/reducers/sum.h"
};
const Descriptor<Sum, Takes::summands> sum_descriptor("sum");

REDUCER struct ExactSum : Switches {
#include "kernels/reduce/reducers/exact_sum.h"
};
const Descriptor<ExactSum, Takes::real> exact_sum_descriptor("exact_sum");

REDUCER struct Product : Switches {
#include "kernels/reduce/reducers/product.h"
};
const Descriptor<Product, Takes::wide_integers> product_descriptor("product");

REDUCER struct ScaledProduct : Switches {
#include "kernels/reduce/reducers/scaled_product.h"
};
const Descriptor<ScaledProduct, Takes::inexact> scaled_product_descriptor("product", "scaled_product");

REDUCER struct Mean : Switches {
#include "kernels/reduce/reducers/mean.h"
};
const Descriptor<Mean, Takes::inexact> mean_descriptor("mean");

REDUCER struct Extreme : Switches {
#include "kernels/reduce/reducers/extreme.h"
};
const Descriptor<Extreme, Takes::all> extreme_descriptor("extreme");

REDUCER struct ExtremePosition : Switches {
#include "kernels/reduce/reducers/extreme_position.h"
};
const Descriptor<ExtremePosition, Takes::all, Gives::position> extreme_position_descriptor(
    "extreme_position");

REDUCER struct PeakToPeak : Switches {
#include "kernels/reduce/reducers/peak_to_peak.h"
};
const Descriptor<PeakToPeak, Takes::integer_or_real> peak_to_peak_descriptor("peak_to_peak");

REDUCER struct Moments : Switches {
#include "kernels/reduce/reducers/moments.h"
};
const Descriptor<Moments, Takes::real> moments_descriptor("moments");

REDUCER struct Norm : Switches {
#include "kernels/reduce/reducers/norm.h"
};
const Descriptor<Norm, Takes::real> norm_descriptor("norm");

#pragma GCC diagnostic pop

}  // namespace

std::string reducer_source(std::string_view file, DType dtype, DType result, const Switches& switches) {
  return fmt::format(
      "#undef T\n#undef largest\n#undef skip_nan\n#undef take_root\n#undef standardise\n#undef to_odd\n"
      "#undef PADDING\n#define PADDING {}\n"
      "#define T {}\ntypedef {} number_t;\ntypedef {} real_t;\ntypedef {} result_t;\n"
      "#define largest {:d}\n#define skip_nan {:d}\n#define take_root {:d}\n#define standardise {:d}\n"
      "#define to_odd {:d}\n#include \"lib/reducer.cl\"\n#include \"reduce/reducers/{}.h\"",
      padding_after(dtype), opencl_name(dtype), traits_of(dtype).computed, opencl_name(real_type(dtype)),
      opencl_name(result), switches.largest, switches.skip_nan, switches.take_root, switches.standardise,
      switches.to_odd, file);
}

Reducer make_reducer(std::string_view name, DType dtype, const Switches& switches, double ddof) {
  for (const Entry& entry : registry()) {
    if (entry.name != name) continue;
    std::optional<Reducer> reducer = entry.make(entry.file, dtype, switches, ddof);
    if (!reducer) continue;
    reducer->name = entry.name;
    const auto flags = std::bit_cast<std::array<bool, sizeof(Switches)>>(switches);
    for (std::size_t bit = 0; bit < flags.size(); ++bit)
      reducer->switch_bits |= flags.at(bit) ? 1U << bit : 0;
    return std::move(*reducer);
  }
  throw std::logic_error(fmt::format("no reducer '{}' takes {}", name, name_of(dtype)));
}

Reducer remade_reducer(std::string_view name, DType dtype, unsigned switch_bits, double ddof) {
  std::array<bool, sizeof(Switches)> flags{};
  for (std::size_t bit = 0; bit < flags.size(); ++bit) flags.at(bit) = (switch_bits >> bit & 1U) != 0;
  return make_reducer(name, dtype, std::bit_cast<Switches>(flags), ddof);
}

}  // namespace tilecl::detail
