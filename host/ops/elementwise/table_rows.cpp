#include <array>

#include "host/core/refuse.hpp"
#include "host/ops/call/families.hpp"
#include "host/ops/elementwise/elementwise.hpp"
#include "host/ops/elementwise/functions.hpp"

namespace tilecl::detail {
namespace {

Value call_row(const Function& function, const Call& call) {
  std::vector<Operand> operands;
  for (const Value& value : call.values()) {
    operands.push_back(to_operand(call.context(), value, fmt::format("{}: an argument", function.name)));
  }
  return value_of(compute(function, operands));
}

Value call_clip(const Call& call) {
  const auto bound = [&](std::string_view name, std::string_view other_name) {
    if (!call[name].is_none() && !call[other_name].is_none())
      refuse("clip takes {} or {}, not both", name, other_name);
    if (call[name].is_none()) name = other_name;
    return call[name].is_none() ? std::nullopt : std::optional(call.operand(name));
  };
  return value_of(clipped(call.operand("x"), bound("a_min", "min"), bound("a_max", "max")));
}

}  // namespace

void add_elementwise(Table& table) {
  constexpr std::string_view family = "element-wise";
  for (const Function& function : elementwise_functions()) {
    if (function.summary.empty()) continue;
    table.emplace_back(family,
                       fmt::format("{}({})", function.name,
                                   std::array{"x", "a, b", "condition, a, b"}.at(function.arity - 1)),
                       std::string(function.summary),
                       [&function](const Call& call) { return call_row(function, call); });
  }
  table.emplace_back(
      family, "round(x, decimals=0)", "Rounds to that many decimals; halves go to the even neighbour.",
      [](const Call& call) { return value_of(rounded(call.operand("x"), call.small_integer("decimals"))); });
  table.emplace_back(family, "clip(x, a_min=None, a_max=None, *, min=None, max=None)",
                     "Keeps x within the bounds that are given.", call_clip);

  table.emplace_back("types", "astype(x, dtype)",
                     "Casts. From float to integer it saturates, and NaN gives 0.", [](const Call& call) {
                       return to_type(call.context(), call["x"], call.label("x"),
                                      to_dtype(call["dtype"], call.label("dtype")));
                     });
  for (const TypeTraits& type : all_types) {
    const DType dtype = type.dtype;
    table.emplace_back(
        "types", fmt::format("{}(x)", name_of(dtype)), fmt::format("Casts to {}.", name_of(dtype)),
        [dtype](const Call& call) { return to_type(call.context(), call["x"], call.label("x"), dtype); });
  }
}

}  // namespace tilecl::detail
