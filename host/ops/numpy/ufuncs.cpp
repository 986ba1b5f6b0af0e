#include <algorithm>
#include <numbers>
#include <tilecl/group.hpp>

#include "host/graph/views.hpp"
#include "host/ops/elementwise/bits.hpp"
#include "host/ops/elementwise/elementwise.hpp"
#include "host/ops/elementwise/functions.hpp"
#include "host/ops/numpy/families.hpp"

// NumPy's element-wise functions. Those of plain numbers give plain numbers.
namespace tilecl::detail {
namespace {

using Operands = std::vector<Operand>;
using Ufunc = std::function<Operand(const Operands&)>;

Operand operand_as(const Call& call, std::string_view parameter, DType dtype) {
  const Operand given = call.operand(parameter);
  if (given.array() != nullptr ? !casts_within_kind(given.array()->dtype(), dtype)
                               : kind_of(*given.number()) > kind_of(dtype))
    refuse_value(call.label(parameter), fmt::format("of a kind that the 'dtype' {} holds", name_of(dtype)),
                 call[parameter]);
  return to_array(call.context(), call[parameter], call.label(parameter), dtype);
}

/// `names` are those of one function, with spaces between them.
void add_ufunc(const Rows& rows, std::string_view names, int arity, const std::string& summary,
               const Ufunc& ufunc) {
  const std::string_view name = names.substr(0, names.find(' '));
  const auto run = [=](const Call& call) {
    const std::optional<DType> dtype = call.dtype();
    Operands operands;
    for (const char* parameter : arity == 1 ? std::vector{"x"} : std::vector{"x1", "x2"})
      operands.push_back(dtype ? operand_as(call, parameter, *dtype) : call.operand(parameter));
    // Python's own arithmetic would count them.
    const auto is_plain_bool = [](const Operand& x) {
      return x.number() != nullptr && kind_of(*x.number()) == Kind::boolean;
    };
    if (std::ranges::all_of(operands, is_plain_bool)) operands[0] = full(call.context(), {}, operands[0]);
    const Operand result = ufunc(operands);
    if (dtype && result.array()->dtype() != *dtype)
      refuse("{} cannot give the 'dtype' {}", call.name(), name_of(*dtype));
    return value_of(result);
  };
  rows.add(fmt::format("np.{}({}, ~out=None, *, ~where=True, ~casting='same_kind', ~order='K', dtype=None, "
                       "~subok=True, ~signature=None)",
                       name, arity == 1 ? "x" : "x1, x2"),
           summary, run);
  if (name != names) add_ufunc(rows, names.substr(name.size() + 1), arity, summary, ufunc);
}

void add_primitive_ufuncs(const Rows& rows) {
  const std::map<std::string_view, std::string_view> other_names{{"abs", " absolute"},
                                                                 {"arccos", " acos"},
                                                                 {"arccosh", " acosh"},
                                                                 {"arcsin", " asin"},
                                                                 {"arcsinh", " asinh"},
                                                                 {"arctan", " atan"},
                                                                 {"arctan2", " atan2"},
                                                                 {"arctanh", " atanh"},
                                                                 {"conj", " conjugate"},
                                                                 {"divide", " true_divide"},
                                                                 {"invert", " bitwise_invert bitwise_not"},
                                                                 {"left_shift", " bitwise_left_shift"},
                                                                 {"right_shift", " bitwise_right_shift"},
                                                                 {"power", " pow"},
                                                                 {"remainder", " mod"}};
  constexpr std::array no_ufuncs{"where", "real", "imag", "angle", "erf", "erfc", "gammaln"};
  for (const Function& function : elementwise_functions()) {
    if (std::ranges::count(no_ufuncs, function.name) > 0) continue;
    const auto others = other_names.find(function.name);
    const std::string summary = function.symbol.empty()  ? std::string(function.summary)
                                : function.symbol == "|" ? "The bitwise or."
                                                         : fmt::format("The operator `{}`.", function.symbol);
    add_ufunc(rows, fmt::format("{}{}", function.name, others != other_names.end() ? others->second : ""),
              function.arity, summary,
              [&function](const Operands& operands) { return compute(function, operands); });
  }
}

Operand truth_of(const Operand& x) { return compute("not_equal", {x, 0}); }

/// NumPy counts bools in int8 for some functions.
Operand counted(const Operand& x) {
  return x.array() != nullptr && x.array()->dtype() == DType::boolean ? cast(*x.array(), DType::int8) : x;
}

/// As the type in which NumPy takes the sine of it.
Operand inexact_operand(const Operand& x) {
  if (x.array() == nullptr) return compute("multiply", {x, 1.0});
  return cast(*x.array(), engine_of(*x.array())->precision().by_default(inexact(x.array()->dtype())));
}

/// A function of several steps takes halves as float32, and rounds its result once.
Ufunc rounding_once(const Ufunc& ufunc) {
  return [=](Operands operands) -> Operand {
    DType dtype = DType::boolean;
    for (Operand& x : operands) {
      if (x.array() == nullptr) continue;
      dtype = promote(dtype, x.array()->dtype());
      x = widened_halves(*x.array());
    }
    const Operand result = ufunc(operands);
    return result.array() != nullptr ? rounded_to_half(*result.array(), dtype) : result;
  };
}

Operand in_radians(const Operands& x) {
  return compute("multiply", {inexact_operand(x[0]), std::numbers::pi / 180});
}
Operand in_degrees(const Operands& x) {
  return compute("multiply", {inexact_operand(x[0]), 180 / std::numbers::pi});
}

Operand log_of_sum(const Operands& x) {
  // Equal infinities have no difference.
  const Operand a = x[0].array() != nullptr ? inexact_operand(x[0]) : x[0];
  const Operand b = x[1].array() != nullptr ? inexact_operand(x[1]) : x[1];
  const Operand gap =
      compute("where", {compute("equal", {a, b}), 0, compute("abs", {compute("subtract", {a, b})})});
  return compute(
      "add", {compute("maximum", {a, b}), compute("log1p", {compute("exp", {compute("negative", {gap})})})});
}

Operand reciprocal(const Operands& x) {
  const Array* items = x[0].array();
  if (items == nullptr ? kind_of(*x[0].number()) > Kind::integer : is_inexact(items->dtype()))
    return compute("divide", {1, x[0]});
  return compute("where", {compute("equal", {compute("abs", {x[0]}), 1}), counted(x[0]), 0});
}

void add_composed_ufuncs(const Rows& rows) {
  add_ufunc(rows, "positive", 1, "The operator `+` before a value.", [](const Operands& x) { return x[0]; });
  add_ufunc(rows, "square", 1, "x * x.", [](const Operands& x) {
    return compute("multiply", {counted(x[0]), x[0]});
  });
  add_ufunc(rows, "reciprocal", 1, "1 / x, in the type of x.", reciprocal);
  add_ufunc(rows, "logaddexp", 2, "log(exp(x1) + exp(x2)), without overflow.", rounding_once(log_of_sum));
  add_ufunc(rows, "deg2rad radians", 1, "An angle in degrees as radians.", rounding_once(in_radians));
  add_ufunc(rows, "rad2deg degrees", 1, "An angle in radians as degrees.", rounding_once(in_degrees));
  add_ufunc(rows, "logical_not", 1, "True where x is 0.", [](const Operands& x) {
    return compute("equal", {x[0], 0});
  });
  for (const std::string word : {"and", "or", "xor"}) {
    add_ufunc(rows, "logical_" + word, 2, fmt::format("The '{}' of two truth values.", word),
              [=](const Operands& x) {
                return compute("bitwise_" + word, {truth_of(x[0]), truth_of(x[1])});
              });
  }
}

/// For each of so many places, the sum of its values.
Array totals_at(const Array& places, const Array& values, std::int64_t count) {
  if (kind_of(values.dtype()) == Kind::complex)
    return complex_from(totals_at(places, real(values), count), totals_at(places, imag(values), count));
  const Array weights = widened(values);
  return bincount(places, {weights, count, weights.dtype()});
}

Value call_add_at(const Call& call) {
  const Array x = call.array("a");
  const Value& given = call["indices"];
  std::vector<Index> index;
  for (const Value& item :
       given.tuple() != nullptr && !given.is_list() ? *given.tuple() : std::vector{given}) {
    const Array positions = to_array(call.context(), item, call.label("indices"));
    index.emplace_back(positions.size() == 0 ? cast(positions, DType::int64) : positions);
  }
  const Array places = addresses(engine_of(x), x.shape(), dense_layout(x.shape()))[index];
  const DType dtype = (zeros(call.context(), {}, x.dtype()) + call.operand("b")).dtype();
  if (!casts_within_kind(dtype, x.dtype()))
    refuse("np.add.at cannot add {} to an array of {}; cast one of them", name_of(dtype), name_of(x.dtype()));
  const Array values = broadcast_to(call.name(), cast(call.array("b"), dtype), places.shape());
  if (places.size() == 0) return x;
  return cast(x + reshape(totals_at(flattened(places), flattened(values), x.size()), x.shape()), x.dtype());
}

void add_ufunc_methods(const Rows& rows) {
  rows.add("np.add.at(a, indices, b)",
           "As a step of its own: a[indices] += b, where repeated indexes all count.", call_add_at);
  for (const auto& [ufunc, reduction, scan] :
       {std::array{"add", "sum", "cumsum"}, std::array{"multiply", "prod", "cumprod"},
        std::array{"minimum", "min", "cummin"}, std::array{"maximum", "max", "cummax"}}) {
    const char* dtype = std::string_view(ufunc).ends_with("mum") ? "~dtype" : "dtype";
    rows.repeat(
        reduction,
        fmt::format("np.{}.reduce(array, axis=0, {}=None, ~out=None, keepdims=False, ~initial, ~where=True)",
                    ufunc, dtype));
    rows.repeat(scan, fmt::format("np.{}.accumulate(array, axis=0, dtype=None, ~out=None)", ufunc));
  }
}

}  // namespace

void add_ufuncs(const Rows& rows) {
  add_primitive_ufuncs(rows);
  add_composed_ufuncs(rows);
  add_ufunc_methods(rows);
  rows.repeat("real", "np.real(val)");
  rows.repeat("imag", "np.imag(val)");
  rows.add("np.angle(z, deg=False)", "The angle of a complex number.", [](const Call& call) {
    const Operand radians = compute("angle", {call.operand("z")});
    return value_of(call.truth("deg") ? compute("multiply", {radians, 180 / std::numbers::pi}) : radians);
  });
  rows.repeat("round", "np.round(a, decimals=0, ~out=None)");
  rows.repeat("round", "np.around(a, decimals=0, ~out=None)");
  rows.repeat("clip", "np.clip(a, a_min=None, a_max=None, ~out=None, *, min=None, max=None)");
}

}  // namespace tilecl::detail
