#include <fmt/format.h>

#include "tests/support/support.hpp"

namespace kernel_arguments {
namespace {

using namespace tilecl;
using support::check_error;

constexpr const char* source = R"(
typedef struct { float x, y; } Point;
typedef struct { Point corners[2]; float4 colour; } Box;
typedef struct { int n; float w; } Pair;
typedef struct { ushort a; short b[3]; } Shorts;
kernel void points(global const Point* items) {}
kernel void boxes(global const Box* items) {}
kernel void pairs(constant Pair* items) {}
kernel void shorts(global const Shorts* items) {}
kernel void point(Point item) {}

typedef short Small;
typedef uint Count;
kernel void integers(global long* out, char a, uchar b, Small c, ushort d, int e, Count f, long g, ulong h, uchar2 i) {
  out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e, out[5] = f, out[6] = g, out[7] = h, out[8] = i.y;
})";

}  // namespace

TEST_CASE("an array whose type is not that of a struct's members gets a notice") {
  std::string notices;
  const Context on({.on_notice = [&](std::string_view text) { notices += text; }});
  const Program program = Program::from_text(on, source);
  const auto notice_for = [&](const char* kernel, DType dtype, std::int64_t columns) {
    notices.clear();
    program.kernel(kernel)({{1}}, zeros(on, {1, columns}, dtype));
    return notices;
  };
  CHECK(notice_for("points", DType::float32, 2).empty());
  CHECK(notice_for("points", DType::complex64, 1).empty());
  CHECK(notice_for("boxes", DType::float32, 8).empty());
  CHECK(notice_for("pairs", DType::uint8, 8).empty());
  CHECK(notice_for("shorts", DType::uint16, 4).empty());
  CHECK(notice_for("points", DType::int32, 2).c_str() ==
        doctest::Contains("holds int32, but the parameter's type holds float32,"));
  CHECK(notice_for("shorts", DType::int64, 1).c_str() == doctest::Contains("type holds int16,"));
  CHECK(notice_for("pairs", DType::float32, 2).c_str() == doctest::Contains("type holds float32 and int32,"));
  if (support::skips_without_fp64()) return;
  CHECK(notice_for("points", DType::float64, 1).c_str() ==
        doctest::Contains("kernel points: argument 1 (global const Point* items): the array holds float64"));
  CHECK(notice_for("boxes", DType::float64, 4).c_str() == doctest::Contains("pass an array of float32"));
  CHECK(notice_for("point", DType::float64, 1).c_str() == doctest::Contains("holds float64"));
}

TEST_CASE("an integer has to fit its parameter") {
  const Kernel integers = Program::from_text(support::context(), source).kernel("integers");
  Array out = zeros(support::context(), {9}, DType::int64);
  const auto arguments_of = [&](const std::vector<std::int64_t>& numbers) {
    std::vector<Argument> arguments{out};
    arguments.insert(arguments.end(), numbers.begin(), numbers.end() - 1);
    arguments.emplace_back(std::vector<Number>{0, numbers.back()});
    return arguments;
  };
  const std::vector<std::int64_t> least{-128, 0, -32768, 0, INT32_MIN, 0, INT64_MIN, 0, 0};
  const std::vector<std::int64_t> most{127,        255,       32767,     65535, INT32_MAX,
                                       UINT32_MAX, INT64_MAX, INT64_MAX, 255};
  for (const auto& [ends, step] : {std::pair(least, -1), {most, 1}}) {
    integers.run({{1}}, arguments_of(ends));
    CHECK(out.to_vector<std::int64_t>() == ends);
    for (std::size_t at = 0; at < ends.size(); ++at) {
      std::vector<std::int64_t> beyond = ends;
      if (beyond[at] == INT64_MIN || beyond[at] == INT64_MAX) continue;
      beyond[at] += step;
      const std::vector<Argument> arguments = arguments_of(beyond);
      check_error([&] { integers.run({{1}}, arguments); },
                  {fmt::format("argument {}", at + 2), fmt::format("{} does not fit", beyond[at])});
    }
  }
  for (const Number& large : {Number(std::uint64_t{1} << 63), Number(0x1p63), Number(1e300)}) {
    std::vector<Argument> arguments = arguments_of(most);
    arguments[7] = large;
    check_error([&] { integers.run({{1}}, arguments); }, {"(long g)", "does not fit int64"});
  }
}

}  // namespace kernel_arguments
