#include "runtime/program/declarations.hpp"

#include <fmt/ranges.h>

#include "runtime/program/macro_expansion.hpp"
#include "tests/support/support.hpp"

namespace {

/// With the branches of those numbers taken.
std::vector<std::string> tokens_in(const std::string& source, const std::set<std::size_t>& taken = {}) {
  return tilecl::runtime::expanded_tokens(tilecl::runtime::source_lines(source),
                                          [&](std::size_t branch) { return taken.contains(branch); });
}

std::string expansion_of(const std::string& source, const std::set<std::size_t>& taken = {}) {
  return fmt::format("{}", fmt::join(tokens_in(source, taken), " "));
}

std::string variables_in(const std::string& source) {
  return fmt::format("{}", fmt::join(tilecl::runtime::declarations_in(tokens_in(source)).variables, ", "));
}

}  // namespace

TEST_CASE("macros expand as in C") {
  CHECK(expansion_of("#define A B A\n#define B A b\nA") == "A b A");
  CHECK(expansion_of("#define F(x, y) y x\nF((1, 2), F(3, 4)) F") == "4 3 ( 1 , 2 ) F");
  CHECK(
      expansion_of("#define J(a, b) a ## b\n#define K(a, b) J(a, b)\n#define N 1\nJ(x, N) K(x, N) J(, y)") ==
      "xN x1 y");
  CHECK(expansion_of("#define V(a, ...) __VA_ARGS__ a\nV(1, 2, 3)") == "2 , 3 1");
  CHECK(expansion_of("#define G F\n#define F(x) [x]\nG(1)\n#undef F\nG(1)") == "[ 1 ] F ( 1 )");
  const std::string branches = "#if A\na\n#ifdef B\nb\n#endif\n#elif C\nc\n#else\nd\n#endif\ne";
  CHECK(expansion_of(branches, {0, 1}) == "a b e");
  CHECK(expansion_of(branches, {3}) == "d e");
}

TEST_CASE("variables are told from constants, types and functions") {
  CHECK(variables_in("global int a, b[2] = {1, 2}; void f(void) { a = b[0]++; }") == "a, b");
  CHECK(variables_in("struct S { int m; }; struct S s; struct { int n; } t = {1};") == "s, t");
  CHECK(variables_in("const global int* p; global int* const q = 0; global int (*rows)[4];") == "p, rows");
  CHECK(variables_in("#define COUNTER(n) atomic_int n __attribute__((aligned(8)));\nCOUNTER(hits)") ==
        "hits");
  CHECK(variables_in("static int f(int x) { static int calls; return ++calls; }") == "calls in f");
  CHECK(variables_in(
            R"(constant int a = 1; const global float b[2] = {1, 2}; typedef const int Fixed; Fixed c = 3;
      typedef struct { int m; } T; enum E { X, Y = 2 }; struct U; int f(int x, T y); const sampler_t s = 0;
      kernel void k(global int* out) { static constant int own = 1; local int room; int z; z = *out = own; })")
            .empty());
}

TEST_CASE("a variable that is only read does not count") {
  const auto with_code = [](const std::string& code) {
    return variables_in("global int n = 1, t[2][2]; global float4 v; void f(int x) { " + code + "; }");
  };
  for (const char* code :
       {"x = n + t[n][1] * v.x", "x = n == 1 && t[0][0] <= n", "g(n, (t[1][0]), v)", "x -= -n"})
    CHECK_MESSAGE(with_code(code).empty(), code);
  for (const char* code :
       {"n = 1", "n <<= 1", "(n) += 1", "--n", "++(n)", "n++", "g(&n)", "g(&(n))", "t[0][0] && n--"})
    CHECK_MESSAGE(with_code(code) == "n", code);
  for (const char* code : {"t[0][t[1][1]] = 1", "g(t)", "g(t[0])", "*t[0] = 1", "g(&t[0][0])"})
    CHECK_MESSAGE(with_code(code) == "t", code);
  for (const char* code : {"v.x = 1", "(v.lo).y *= 2", "v[0] = 1"})
    CHECK_MESSAGE(with_code(code) == "v", code);
}
