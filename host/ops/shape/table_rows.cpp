#include <algorithm>
#include <array>
#include <tilecl/create.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/refuse.hpp"
#include "host/ops/call/families.hpp"

namespace tilecl::detail {
namespace {

Value call_arange(const Call& call) {
  if (call["stop"].is_none())
    return arange(call.context(), 0, call.number("start"), call.number("step"), call.dtype());
  return arange(call.context(), call["start"].is_none() ? 0 : call.number("start"), call.number("stop"),
                call.number("step"), call.dtype());
}

using Sides = std::array<Value, 2>;

/// NumPy's forms for pad: one value, (before, after), or one of those for each axis.
std::vector<Sides> sides_by_axis(const Call& call, std::string_view name, int ndim) {
  const auto sides = [&](const Value& value) -> Sides {
    if (value.tuple() == nullptr) return {value, value};
    if (value.tuple()->empty() || value.tuple()->size() > 2)
      refuse_value(call.label(name), "a number or (before, after)", value);
    return {value.tuple()->front(), value.tuple()->back()};
  };
  const std::vector<Value>* rows = call[name].tuple();
  if (rows == nullptr || rows->empty() || rows->front().tuple() == nullptr)
    return std::vector(ndim, sides(call[name]));
  if (rows->size() == 1) return std::vector(ndim, sides(rows->front()));
  if (std::ssize(*rows) != ndim)
    refuse_value(call.label(name), fmt::format("one pair for each of {} axes", ndim), call[name]);
  std::vector<Sides> result(ndim);
  std::ranges::transform(*rows, result.begin(), sides);
  return result;
}

Value call_pad(const Call& call) {
  constexpr std::array<std::string_view, 5> modes{"constant", "edge", "reflect", "symmetric", "wrap"};
  const auto* mode = std::ranges::find(modes, to_string(call["mode"], call.label("mode")));
  if (mode == modes.end())
    refuse_value(call.label("mode"), "constant, edge, reflect, symmetric or wrap", call["mode"]);
  Array x = call.array("x");
  std::vector<PadWidth> widths;
  for (const auto& [before, after] : sides_by_axis(call, "pad_width", x.ndim())) {
    widths.push_back(
        {to_integer(before, call.label("pad_width")), to_integer(after, call.label("pad_width"))});
  }
  if (call["constant_values"].tuple() == nullptr || *mode != "constant") {
    return pad(x, widths, {static_cast<PadMode>(mode - modes.begin()), call.number("constant_values")});
  }
  const std::vector<Sides> values = sides_by_axis(call, "constant_values", x.ndim());
  for (std::size_t side = 0; side < 2 * widths.size(); ++side) {
    const std::size_t axis = side / 2;
    std::vector<PadWidth> one(widths.size());
    one[axis] = side % 2 == 0 ? PadWidth{widths[axis].before, 0} : PadWidth{0, widths[axis].after};
    x = pad(x, one, {.value = to_number(values[axis].at(side % 2), call.label("constant_values"))});
  }
  return x;
}

}  // namespace

void add_shapes(Table& table) {
  const auto add = [&](const char* signature, const char* summary, Value (*run)(const Call&)) {
    table.emplace_back("create, reshape", signature, summary, run);
  };
  add("array(items, dtype=None)", "An array from nested lists.", [](const Call& call) -> Value {
    return to_array(call.context(), call["items"], call.label("items"), call.dtype());
  });
  add("zeros(shape, dtype=None)", "All 0; float64 by default.",
      [](const Call& call) -> Value { return zeros(call.context(), call.integers("shape"), call.dtype()); });
  add("ones(shape, dtype=None)", "All 1; float64 by default.",
      [](const Call& call) -> Value { return ones(call.context(), call.integers("shape"), call.dtype()); });
  add("full(shape, fill_value, dtype=None)", "All the same value.", [](const Call& call) -> Value {
    return full(call.context(), call.integers("shape"), call.operand("fill_value"), call.dtype());
  });
  add("zeros_like(x, dtype=None)", "All 0, with the shape and type of x.",
      [](const Call& call) -> Value { return zeros_like(call.array("x"), call.dtype()); });
  add("arange(start=None, stop=None, step=1, dtype=None)",
      "From start up to, but without, stop; arange(n) starts at 0.", call_arange);
  add("linspace(start, stop, num=50, endpoint=True, *, dtype=None)", "Evenly spaced numbers.",
      [](const Call& call) -> Value {
        return linspace(call.context(), call.real("start"), call.real("stop"), call.integer("num"),
                        {call.truth("endpoint"), call.dtype()});
      });
  add("eye(N, M=None, k=0, dtype=None)", "N rows and M columns, with ones on diagonal k.",
      [](const Call& call) -> Value {
        return eye(call.context(), call.integer("N"),
                   {call.integer(call["M"].is_none() ? "N" : "M"), call.integer("k"), call.dtype()});
      });
  add("reshape(x, shape)", "The same items in another shape; one extent may be -1.",
      [](const Call& call) -> Value { return reshape(call.array("x"), call.integers("shape")); });
  add("transpose(x, axes=None)", "Permutes the axes; by default it reverses them.",
      [](const Call& call) -> Value { return transpose(call.array("x"), call.axes("axes")); });
  add("concatenate(arrays, *, axis=0)", "Joins arrays along an axis that they have.",
      [](const Call& call) -> Value { return concatenate(call.arrays("arrays"), call.axis()); });
  add("stack(arrays, *, axis=0)", "Joins arrays along a new axis.",
      [](const Call& call) -> Value { return stack(call.arrays("arrays"), call.small_integer("axis")); });
  add("roll(x, shift, *, axis=None)", "Moves items along, and those that fall off to the front.",
      [](const Call& call) -> Value { return roll(call.array("x"), call.integers("shift"), call.axes()); });
  add("pad(x, pad_width, mode='constant', *, constant_values=0)",
      "Extends the edges: constant, edge, reflect, symmetric or wrap.", call_pad);
  add("sliding_window_view(x, window_shape, *, axis=None)",
      "Every window, along new last axes, with no copy.", [](const Call& call) -> Value {
        return sliding_window_view(call.array("x"), call.integers("window_shape"), call.axes());
      });
}

}  // namespace tilecl::detail
