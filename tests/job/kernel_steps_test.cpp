#include <algorithm>

#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

namespace kernel_steps {
namespace {

using namespace tilecl;
using support::check_error;
using support::context;
using support::Reference;

/// The job's `y`. In the steps, KERNEL starts a step for the kernel k of that source.
Array result_of(const std::string& source, std::string steps, const Context& on = context()) {
  const support::Folder folder;
  folder.write("k.cl", source);
  for (std::size_t at = 0; (at = steps.find("KERNEL")) != std::string::npos;)
    steps.replace(at, 6, R"("kernel": "k", "source": "k.cl")");
  return *Job::from_text(R"({"version": 1, "print": ["y"], "steps": [)" + steps + "]}", folder.path())
              .run(on)
              .at("y")
              .array();
}

}  // namespace

TEST_CASE("a kernel writes slices of a name") {
  const auto with = [](const std::string& arguments) {
    return result_of(
               "kernel void k(global int* a, global int* b, global const int* c) { int i = get_global_id(0); "
               "a[i] += c[i]; b[i] = -1; }",
               R"j("y = int32(arange(9)).reshape(3, 3)", "old = y", {"for": "i", "range": [12], "steps": [{KERNEL, "global": 3, "args": [)j" +
                   arguments + R"j(]}]}, "assert all(old.ravel() == arange(9))")j")
        .to_vector<int>();
  };
  CHECK(with(R"("y[:, 0]", "y[::-1, 2]", "y[:, 1]")") == std::vector{12, 1, -1, 51, 4, -1, 90, 7, -1});
  check_error([&] { with(R"("y[0]", "y[:, 2]", "y")"); }, {"step 3.1", "arguments 1 and 2 overlap"});
  check_error([&] { with(R"("y", "y[1]", "y")"); }, {"arguments 1 and 2 overlap"});
  check_error([&] { with(R"("y[3]", "y[1]", "y")"); }, {"3"});
}

TEST_CASE("a struct by value has arrays, vectors and structs") {
  const auto with = [](const std::string& fields) {
    return result_of(
               R"(typedef struct { char c; short list[3]; float3 v; struct { char d; float2 w[2]; } inner; char e; } S;
      kernel void k(S s, global float* y) { y[0] = s.c; y[1] = s.list[2]; y[2] = s.v.z; y[3] = s.inner.d; y[4] = s.inner.w[1].x; y[5] = s.e; })",
               R"j("y = zeros(6, 'float32')", {KERNEL, "global": 1, "args": [{"struct": [)j" + fields +
                   R"(]}, "y"]})")
        .to_vector<float>();
  };
  CHECK(with(R"j("int8(1)", "int16([0, 0, 2])", {"vector": "float32([0, 0, 3])"},
                 {"struct": ["int8(4)", {"vector": "float32([[0, 0], [5, 0]])"}]}, "int8(6)")j") ==
        std::vector<float>{1, 2, 3, 4, 5, 6});
  check_error([&] { with(R"j({"vector": "float32([1, 2, 3, 4, 5])"})j"); }, {"2, 3, 4, 8 or 16"});
  check_error([&] { with("[1, 2]"); }, {"typed scalar or array"});
}

TEST_CASE("an array where a struct has a vector gets a notice, even if the sizes agree") {
  std::string notices;
  const Context on({.on_notice = [&](std::string_view text) { notices += text; }});
  const auto with = [&](const std::string& pair) {
    return result_of(
               "typedef struct { float a; float2 b; long c; uchar3 d; } S; kernel void k(S s, global float* "
               "y) { *y = s.b.x; }",
               R"j("y = zeros(1, 'float32')", {KERNEL, "global": 1, "args": [{"struct": ["float32(1)", )j" +
                   pair + R"j(, "int64(4)", {"vector": "uint8([1, 2, 3])"}]}, "y"]})j",
               on)
        .item<float>();
  };
  CHECK(with(R"j({"vector": "float32([2, 3])"})j") == 2);
  CHECK(notices.find("other places") == std::string::npos);
  with(R"j("float32([2, 3])")j");
  CHECK(notices.find("argument 1 (S s): near byte 6, its fields have other places") != std::string::npos);
}

TEST_CASE("bytes come through a view, and no advice loses them") {
  const auto with = [](const std::string& argument) {
    return result_of(
               "kernel void k(global const uchar* b, global T* y) { *y = *(global const T*)b; }",
               R"j("x = float32([1.5])", "y = zeros_like(x)", {KERNEL, "defines": {"T": "float"}, "global": 1, "args": [")j" +
                   argument + R"(", "y"]})")
        .item<float>();
  };
  CHECK(with("x.view('uint8')") == 1.5F);
  check_error([&] { with("x"); }, {"pass its bytes as x.view('uint8')", "only if all its values fit"});
}

TEST_CASE("blocks follow the local size, and cut arrays of different lengths together") {
  // A work-item joins two items of x to those on each side, and notes how many rows its halo has before it.
  const std::string source =
      R"(kernel void k(global const int* x, global int* y, int n, int start, int shift) {
    const int i = get_global_id(0) + shift;
    y[i] = x[max(2 * i - 1, 0)] + x[min(2 * i + 2, 2 * n - 1)] + 10000 * (x[2 * i] - 2 * (start + i)); })";
  const Context& on = context("alloc=1KiB,memory=16KiB");
  for (const int shift : {0, 1}) {
    const int rows = 960 + 2 * shift;
    const std::string steps = "\"s = " + std::to_string(shift) +
                              R"j(", "x = int32(arange(1920 + 4 * s))", "y = zeros(x.size // 2, 'int32')",
      {KERNEL, "args": ["x", "y", "y.size", "block_start", "s"], "global": "y.size - 2 * s", "local": 12, "blocks": {"arrays": ["x", "y"], "halo": 1}})j";
    support::check_items(result_of(source, steps, on), Reference::generate({rows}, [&](const auto& at) {
                           const auto i = static_cast<int>(at[0]);
                           return i < shift || i >= rows - shift
                                      ? 0
                                      : std::max(2 * i - 1, 0) + std::min(2 * i + 2, 2 * rows - 1);
                         }));
  }
  check_error(
      [&] {
        result_of(
            source,
            R"j("x = zeros(5)", "y = zeros(2)", {KERNEL, "global": 1, "blocks": {"arrays": ["x", "y"]}})j",
            on);
      },
      {"(2,) and (5,)", "whole ratio"});
}

}  // namespace kernel_steps
