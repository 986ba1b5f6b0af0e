#include "host/ops/elementwise/functions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <unordered_map>

#include "host/ops/elementwise/plain_forms.hpp"

namespace tilecl::detail {
namespace {

using namespace plain;
using enum Computes;
using enum Yields;

constexpr KernelText everywhere(std::string_view text) { return {text, text, text, text}; }
constexpr KernelText reals(std::string_view text) { return {{}, {}, text, {}}; }
constexpr KernelText ordered(std::string_view text, std::string_view pairs) {
  return {text, text, text, pairs};
}
constexpr KernelText bitwise(std::string_view text) { return {text, text, {}, {}}; }
constexpr KernelText rounding(std::string_view text) { return {"{0}", "{0}", text, {}}; }

#define UNARY(name, ...) {#name, {}, 1, __VA_ARGS__},
#define BINARY(name, ...) {#name, {}, 2, __VA_ARGS__},
#define TERNARY(name, ...) {#name, {}, 3, __VA_ARGS__},
#define PREFIX(name, symbol, ...) {#name, #symbol, 1, __VA_ARGS__, {}},
#define INFIX(name, symbol, ...) {#name, #symbol, 2, __VA_ARGS__, {}},
#define PYTHON_INFIX(name, symbol, ...) {#name, symbol, 2, __VA_ARGS__, {}},
#define INTERNAL UNARY
// For complex numbers, kernels/lib/complex.cl has the function with the type as a suffix.
#define ANALYTIC(name, call, summary)                                              \
  UNARY(name, Computes::inexact, same, {{}, {}, #call "({0})", #call "_{t}({0})"}, \
        on_floats([](auto a, auto) { return std::call(a); }), summary)
#define ELEMENTARY(name, summary)                                                      \
  UNARY(name, Computes::inexact, same, {{}, {}, #name "_{t}({0})", #name "_{t}({0})"}, \
        on_floats([](auto a, auto) { return std::name(a); }), summary)

constexpr auto rows = std::to_array<Function>({
#include "host/ops/elementwise/function_rows.inc"
});

}  // namespace

std::span<const Function> elementwise_functions() { return rows; }

const Function& elementwise_function(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Function*> index;
    for (const Function& row : rows) index.emplace(row.name, &row);
    return index;
  }();
  return *by_name.at(name);
}

}  // namespace tilecl::detail
