#include <numeric>

#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using support::check_error;

using support::context;
using support::Folder;

namespace {

int answer_of(const Program& program, const Context& on = context()) {
  Array out = zeros(on, {1}, DType::int32);
  program.kernel("k")({.global = {1}}, out);
  return out.item<int>();
}

/// Maps x -> m * x + c modulo 2^32, with m in the high half. Their composition does not commute.
constexpr const char* affine_source =
    "ulong then(ulong a, ulong b) { uint m = b >> 32; return upsample((uint)(a >> 32) * m, (uint)a * m + "
    "(uint)b); }";

std::uint64_t then(std::uint64_t a, std::uint64_t b) {
  return ((a >> 32) * (b >> 32)) << 32 | static_cast<std::uint32_t>(a * (b >> 32) + b);
}

}  // namespace

TEST_CASE("includes, defines and options, as people write them") {
  const Folder folder;
  std::filesystem::create_directories(folder / "my kernels/sub");
  std::filesystem::create_directories(folder / "lib dir");
  folder.write("my kernels/sub/a.h",
               "#ifndef A_H\n#define A_H\n#include \"b.h\"\nint one(void) { return 1; }\n#endif");
  folder.write("my kernels/sub/b.h",
               "#pragma once\r\n#include \"a.h\"\r\nint two(void) { return 2; } // caf\xE9\r\n");
  folder.write("lib dir/far.h", "#define FAR 10 /* a comment\n in a macro */ * 10\n");
  const auto main =
      folder.write("my kernels/k.cl",
                   "\xEF\xBB\xBF  # include \"sub/a.h\" // why\n#include \"sub\\b.h\"\n#include <far.h>\n"
                   "#ifdef __CUDACC__\n#include <cuda.h>\n#endif\n/*\n#include \"gone.h\"\n*/\n"
                   "kernel void k(global int* o) { *o = one() + two() + FAR + GIVEN + FLAG; }");
  const ProgramOptions options{{{"GIVEN", "20"}}, {folder / "lib dir"}, "-cl-mad-enable -DFLAG=1000"};
  CHECK(answer_of(Program(context(), main, options)) == 1123);

  // Another context has only the cache on disk, which has to notice a changed header.
  const Context fresh;
  CHECK(answer_of(Program(fresh, main, options), fresh) == 1123);
  CHECK(fresh.statistics().builds == 0);
  folder.write("lib dir/far.h", "#define FAR 200");
  CHECK(answer_of(Program(fresh, main, options), fresh) == 1223);
}

TEST_CASE("files are joined in order, and a macro may name an include") {
  const Folder folder;
  const std::vector files{
      folder.write("a.cl", "#define HEADER \"n.h\"\n#include HEADER // no last line break"),
      folder.write("b.cl", "kernel void k(global int* o) { *o = N; }")};
  folder.write("n.h", "#define N 5");
  CHECK(answer_of(Program::from_files(context(), files)) == 5);
  folder.write("n.h", "#define N 6");
  CHECK(answer_of(Program::from_files(context(), files)) == 6);
}

TEST_CASE("an error names the user's file and line") {
  const Folder folder;
  folder.write("h.h", "\n\n\n#ifdef BAD\nint x(void) { return nope; }\n#endif\n");
  const auto path = folder.write(
      "k.cl", "#if 0\n#include \"h.h\"\n#endif\n#ifndef BAD\nwrong here;\n#endif\n#include \"h.h\"");
  check_error([&] { Program(context(), path); }, {"k.cl:5", "wrong"});
  check_error([&] { Program(context(), path, {{{"BAD", ""}}}); }, {"h.h:5", "nope"});
  check_error([&] { Program(context(), folder.write("m.cl", "\n#include \"gone.h\"")); },
              {"m.cl:2", "gone.h"});
  check_error([&] { Program(context(), folder.write("s.cl", "#include \"s.cl\"")); }, {"includes itself"});
  check_error([&] { Program(context(), folder.write("u.cl", std::string("k\0e\0", 4))); }, {"UTF-16"});
  check_error([&] { Program(context(), folder / "none.cl"); }, {"none.cl"});
  check_error([&] { Program::from_text(context(), "", {.options = "-no-such-option"}); },
              {"-no-such-option"});
  check_error([&] { Program::from_text(context(), "kernel void blur() {}").kernel("blru"); },
              {"did you mean 'blur'"});
}

TEST_CASE("the preprocessor's corners") {
  const Folder folder;
  folder.write("g.h", "#ifndef G\n#define G\n+ 1\n#endif");
  const auto path = folder.write(
      "k.cl",
      "#define float double\ntypedef int whole;\nkernel void k(global whole* o) { *o = A\n#include "
      "\"g.h\"\n#undef G\n#if __has_include(\"g.h\")\n#include \"g.h\"\n#endif\n; }");
  CHECK(answer_of(Program(context(), path, {.options = "-D A=\"10 + 20\""})) == 32);
}

TEST_CASE("a kernel may have no parameters") {
  const Program program =
      Program::from_text(context(), "kernel void idle(void) {} kernel void k(global int* o) { *o = 3; }");
  program.kernel("idle")({.global = {1}});
  CHECK(answer_of(program) == 3);
}

TEST_CASE("functions fuse, whatever names and macros their source uses") {
  const Program program = Program::from_text(context(), R"(
      #define T float
      #define lane 2
      typedef struct { T value; } State;
      constant T identity[] = {3};
      static T merge(T a, int b) { State s = {a}; return s.value * b * lane + identity[0]; }
      enum { locate, x };
      #define DEFINE(name) T name(float2 v) { return v.x; }
      DEFINE(finish)
      DEFINE(sign_float)
      DEFINE(item_at)
      bool add(long a, long b, long c, long d) { return a + b > c + d; })");
  const Program other = Program::from_text(context(), "float merge(float a) { return -a; }");
  const Array x = arange(context(), 1000, DType::float32);
  const Array fused = sum(program.call("merge", {x, 2}) + other.call("merge", {x}));
  const std::uint64_t launches = context().statistics().launches;
  CHECK(fused.dtype() == DType::float32);
  CHECK(sum(program.call("merge", {x, 3})).item<float>() == 6 * 499500 + 3000);
  CHECK(context().statistics().launches == launches + 1);
  CHECK(fused.item<float>() == 3 * 499500 + 3000);

  const Array n = arange(context(), 3);
  CHECK(to_json(program.call("add", {n, n[{Slice{}, NewAxis{}}], 1, 1})) ==
        "[[false, false, false], [false, false, true], [false, true, true]]");
  check_error([&] { program.call("merge", {x, x}); }, {"merge", "(float32, float32)"});
  check_error([&] { program.call("marge", {x}); }, {"did you mean 'merge'"});
}

TEST_CASE("reduce keeps the order of its operands") {
  support::Random random(2);
  for (const Context& on : support::every_context()) {
    const Operator composition{"then(a, b)", "1UL << 32", Program::from_text(on, affine_source)};
    for (const Shape& shape : std::vector<Shape>{{1, 1}, {3, 1027}, {1031, 5}, {1, 40003}, {0, 2}}) {
      std::vector<std::uint64_t> items(shape[0] * shape[1]);
      for (std::uint64_t& item : items) item = std::uint64_t{random.engine()() | 1} << 32 | random.engine()();
      std::vector<std::uint64_t> rows(shape[0], 1UL << 32);
      std::vector<std::uint64_t> columns(shape[1], 1UL << 32);
      for (std::size_t at = 0; at < items.size(); ++at) {
        rows[at / shape[1]] = then(rows[at / shape[1]], items[at]);
        columns[at % shape[1]] = then(columns[at % shape[1]], items[at]);
      }
      const Array x = array(on, items, shape);
      CHECK(reduce(x, composition, 1).to_vector<std::uint64_t>() == rows);
      CHECK(reduce(x, composition, 0).to_vector<std::uint64_t>() == columns);
      CHECK(reduce(x, composition).item<std::uint64_t>() ==
            std::accumulate(rows.begin(), rows.end(), 1UL << 32, then));
      if (shape[1] != 5) continue;
      CHECK(reduce(transpose(x), composition).item<std::uint64_t>() ==
            std::accumulate(columns.begin(), columns.end(), 1UL << 32, then));
    }
  }
  CHECK(reduce(arange(context(), 1, 21), {.combine = "a * b % 1000003", .identity = "1"}).item<int>() ==
        2432902008176640000 % 1000003);
}
