#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/support.hpp"

namespace halves {
namespace {

using namespace tilecl;
using support::check_error;
using support::context;
using Bits = std::vector<std::uint16_t>;

struct Format {
  DType dtype;
  int fraction_bits;
  int bias;

  int infinity() const { return (2 * bias + 1) << fraction_bits; }

  /// By IEEE 754's definition, but infinity's bits give the next power of two.
  double size_of(int bits) const {
    const int exponent = bits >> fraction_bits;
    const int digits = bits % (1 << fraction_bits) + (exponent > 0 ? 1 << fraction_bits : 0);
    return std::ldexp(digits, std::max(exponent, 1) - bias - fraction_bits);
  }

  double value_of(int bits) const {
    const int size = bits % 0x8000;
    return (bits == size ? 1 : -1) * (size > infinity()    ? NAN
                                      : size == infinity() ? INFINITY
                                                           : size_of(size));
  }
};

constexpr std::array formats{Format{DType::float16, 10, 15}, Format{DType::bfloat16, 7, 127}};

Array from_bits(const Context& on, DType dtype, const Bits& bits) {
  return array(on, dtype, std::as_bytes(std::span(bits)), {std::ssize(bits)});
}

Bits read_as(const Array& x, DType dtype) {
  Bits bits(x.size());
  x.read(dtype, std::as_writable_bytes(std::span(bits)));
  return bits;
}

Bits every_pattern() {
  Bits bits(1 << 16);
  std::iota(bits.begin(), bits.end(), 0);
  return bits;
}

bool is_same_number(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

/// Each tie that T holds and its two neighbours in T, with both signs.
template <class T>
void check_rounding(const Format& format) {
  std::vector<T> numbers;
  Bits nearest;
  for (int below = 0; below < format.infinity(); ++below) {
    const double middle = (format.size_of(below) + format.size_of(below + 1)) / 2;
    if (std::is_integral_v<T> && (middle != std::floor(middle) || middle < 0x1p12 || middle >= 0x1p63))
      continue;
    const auto tie = static_cast<T>(middle);
    std::array<T, 3> around{tie - 1, tie, tie + 1};
    if constexpr (!std::is_integral_v<T>)
      around = {std::nextafter(tie, T{0}), tie, std::nextafter(tie, T{INFINITY})};
    for (const int sign : {0, 0x8000}) {
      for (const T number : around) numbers.push_back(sign == 0 ? number : -number);
      for (const int bits : {below, below + below % 2, below + 1}) nearest.push_back(sign | bits);
    }
  }
  const Array x = array(context(), numbers);
  CHECK((read_as(astype(x, format.dtype), format.dtype) == nearest));
  // A list of plain numbers is converted on the host.
  std::vector<Value> plain(numbers.begin(), numbers.end());
  const Value listed = evaluate(context(), "array(x, t)",
                                {{"x", Value::list_of(plain)}, {"t", std::string(name_of(format.dtype))}});
  CHECK((read_as(*listed.array(), format.dtype) == nearest));
}

}  // namespace

TEST_CASE("every half has its value") {
  for (const Format& format : formats) {
    const Bits bits = every_pattern();
    const auto items = astype(from_bits(context(), format.dtype, bits), DType::float32).to_vector<float>();
    CHECK(std::ranges::equal(items, bits, is_same_number, {}, [&](int one) { return format.value_of(one); }));
  }
}

TEST_CASE("a cast to a half rounds once, with ties to even") {
  for (const Format& format : formats) {
    check_rounding<float>(format);
    check_rounding<std::int64_t>(format);
    if (support::has_fp64()) check_rounding<double>(format);
  }
}

TEST_CASE("halves sort by value, with NaN last") {
  for (const Format& format : formats) {
    Bits bits = every_pattern();
    std::ranges::shuffle(bits, support::Random(1).engine());
    const Array x = from_bits(context(), format.dtype, bits);
    std::ranges::stable_sort(bits, {}, [&](int one) {
      const double value = format.value_of(one);
      return std::pair(std::isnan(value), std::isnan(value) ? 0 : value);
    });
    CHECK((read_as(sort(x), format.dtype) == bits));
  }
}

TEST_CASE("every half comes back from a file") {
  const support::Folder folder;
  for (const Format& format : formats) {
    Bits bits = every_pattern();
    std::erase_if(bits, [&](int one) { return std::isnan(format.value_of(one)); });
    for (const char* name : {"x.npy", "x.h5", "x.bin", "x.csv"}) {
      CAPTURE(name);
      save(from_bits(context(), format.dtype, bits), folder / name);
      const Array back = load(context(), folder / name, {format.dtype});
      CHECK(back.dtype() == format.dtype);
      CHECK((read_as(back, format.dtype) == bits));
    }
    CHECK(load(context(), folder / "x.npy").dtype() == DType::float32);
  }
}

TEST_CASE("halves print with the fewest digits") {
  CHECK(support::json_of("array([0.1, 3.14159, 65504, 6e-8, -0.0, 1e5], 'float16')") ==
        R"([0.1, 3.14, 65500.0, 6e-08, -0.0, "inf"])");
  CHECK(support::json_of("array([0.1, 3.14159, 1e30, nan], 'bfloat16')") == R"([0.1, 3.14, 1e+30, "nan"])");
}

TEST_CASE("a number that a half cannot hold gets a notice") {
  std::string notices;
  const Context on({.on_notice = [&](std::string_view text) { notices += text; }});
  const support::Folder folder;
  save(array(on, std::vector{0.1F, 70000.5F}), folder / "x.npy");
  save(array(on, std::vector{256, 257}), folder / "n.npy");
  read_as(load(on, folder / "x.npy", {DType::float16}), DType::float16);
  read_as(load(on, folder / "n.npy", {DType::bfloat16}), DType::bfloat16);
  load(on, folder.write("x.csv", "0.1\n2049\n"), {DType::float16});
  for (const char* words : {R"(float16 cannot hold 70000.5; "dtype": "float32")", "bfloat16 cannot hold 257",
                            "float16 rounds the whole number 2049"})
    CHECK(notices.c_str() == doctest::Contains(words));
}

TEST_CASE("users' kernels and functions take halves") {
  const Program program = Program::from_text(context(), R"(
    kernel void twice(global const half* from, global half* to) {
      vstore_half_rte(2 * vload_half(get_global_id(0), from), get_global_id(0), to);
    }
    kernel void negate(global ushort* bits) { bits[get_global_id(0)] ^= 0x8000; }
    float plus(float a, float b) { return a + b; })");
  const Array x = from_bits(context(), DType::float16, {0x6800, 0x3C00, 0x3C00});
  Array y = zeros_like(x);
  program.kernel("twice")({{3}}, x, y);
  CHECK(to_json(y) == "[4096.0, 2.0, 2.0]");
  Array z = from_bits(context(), DType::bfloat16, {0x3F80});
  program.kernel("negate")({{1}}, z);
  CHECK(to_json(z) == "[-1.0]");
  check_error([&] { program.kernel("twice")({{1}}, z, y); },
              {"an array of float16, not an array of bfloat16"});
  CHECK(to_json(program.call("plus", {x, 0.25})) == "[2048.25, 1.25, 1.25]");
  CHECK(to_json(reduce(x, {"a + b", "0"})) == "2050.0");
  CHECK(to_json(scan(x, {"a + b", "0"})) == "[2048.0, 2048.0, 2050.0]");
}

}  // namespace halves
