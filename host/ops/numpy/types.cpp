#include <algorithm>
#include <cmath>

#include "host/ops/numpy/families.hpp"

namespace tilecl::detail {
namespace {

DType type_in(const Value& value, std::string_view what) {
  return value.array() != nullptr ? value.array()->dtype() : to_dtype(value, what);
}

Value call_result_type(const Call& call) {
  const std::vector<Value>& given = *call["arrays_and_dtypes"].tuple();
  if (given.empty()) refuse("result_type needs at least one array or type");
  DType dtype = DType::boolean;
  DType of_numbers = DType::boolean;
  // Starting from the highest kind keeps int16, uint16 and float32 at float32.
  std::vector<DType> types;
  for (const Value& value : given) {
    if (value.number() == nullptr) types.push_back(type_in(value, call.label("arrays_and_dtypes")));
    if (value.number() != nullptr) of_numbers = promote(of_numbers, default_type(*value.number()));
  }
  std::ranges::sort(types, std::greater{}, [](DType type) { return kind_of(type); });
  for (const DType type : types) dtype = promote(dtype, type);
  if (kind_of(of_numbers) > kind_of(dtype))
    dtype = is_inexact(dtype) ? promote(dtype, DType::complex64) : of_numbers;
  return std::string(name_of(dtype));
}

Value call_can_cast(const Call& call) {
  const DType from = type_in(call["from_"], call.label("from_"));
  const DType to = to_dtype(call["to"], call.label("to"));
  const std::string_view rule = call.choice("casting", {"no", "equiv", "safe", "same_kind", "unsafe"});
  return rule == "safe"        ? promote(from, to) == to
         : rule == "same_kind" ? casts_within_kind(from, to)
                               : rule == "unsafe" || from == to;
}

bool is_of_kind(DType dtype, const Value& kind, std::string_view what) {
  if (kind.tuple() != nullptr)
    return std::ranges::any_of(*kind.tuple(), [&](const Value& one) { return is_of_kind(dtype, one, what); });
  const std::string& name = to_string(kind, what);
  const bool is_integral = kind_of(dtype) == Kind::integer;
  if (name == "signed integer") return is_integral && !is_unsigned(dtype);
  if (name == "unsigned integer") return is_unsigned(dtype);
  if (name == "integral") return is_integral;
  if (name == "real floating") return kind_of(dtype) == Kind::real;
  if (name == "complex floating") return kind_of(dtype) == Kind::complex;
  return name == "numeric" ? dtype != DType::boolean : dtype == to_dtype(kind, what);
}

Value call_finfo(const Call& call) {
  const DType dtype = type_in(call["dtype"], call.label("dtype"));
  if (!is_inexact(dtype)) refuse("finfo takes a floating-point type, not {}", name_of(dtype));
  const TypeTraits& type = traits_of(real_part(dtype));
  const double most = largest_finite(dtype);
  const double least_normal = std::ldexp(1.0, 2 - (1 << (type.exponent_bits - 1)));
  return Value::named_tuple_of({"bits", "eps", "max", "min", "smallest_normal", "tiny", "dtype"},
                               {8 * type.bytes, std::ldexp(1.0, 1 - type.digits), most, -most, least_normal,
                                least_normal, std::string(type.name)});
}

Value call_iinfo(const Call& call) {
  const DType dtype = type_in(call["int_type"], call.label("int_type"));
  if (kind_of(dtype) != Kind::integer) refuse("iinfo takes an integer type, not {}", name_of(dtype));
  const std::uint64_t most = UINT64_MAX >> (64 - traits_of(dtype).digits);
  return Value::named_tuple_of(
      {"bits", "max", "min", "dtype"},
      {8 * item_bytes(dtype), most, is_unsigned(dtype) ? 0 : -1 - static_cast<std::int64_t>(most),
       std::string(name_of(dtype))});
}

Value call_len(const Call& call) {
  const Value& given = call["x"];
  if (given.tuple() != nullptr) return given.tuple()->size();
  if (given.text() != nullptr) return given.text()->size();
  if (given.array() == nullptr || given.array()->ndim() == 0)
    refuse_value(call.label("x"), "a tuple, a list or an array with axes", given);
  return given.array()->shape()[0];
}

Value call_float(const Call& call) {
  if (call["x"].text() == nullptr) return call.real("x");
  const std::string_view word = call.choice("x", {"inf", "-inf", "nan"});
  return word == "nan" ? NAN : word == "inf" ? INFINITY : -INFINITY;
}

Value call_int(const Call& call) {
  const Number number = call.number("x");
  if (kind_of(number) == Kind::integer) return number;
  return to_integer(std::trunc(call.real("x")), call.label("x"));
}

}  // namespace

void add_type_functions(const Rows& rows) {
  rows.add("len(x)", "The length of a tuple, or of an array's first axis.", call_len);
  rows.add("int(x)", "A single item as a plain integer, rounded towards 0. It waits for the item.", call_int);
  rows.add("float(x)", "A single item as a plain float. It waits for the item.", call_float);
  for (const TypeTraits& type : all_types) rows.repeat(type.name, fmt::format("np.{}(value)", type.name));
  rows.repeat("astype", "np.astype(x, dtype, *, copy=True, ~device=None)");
  rows.add("np.dtype(dtype)", "The type of that name or code.", [](const Call& call) {
    return std::string(name_of(to_dtype(call["dtype"], call.label("dtype"))));
  });
  rows.add("np.result_type(*arrays_and_dtypes)", "The type to which they all promote.", call_result_type);
  rows.add("np.can_cast(from_, to, casting='safe')", "Whether that rule allows the cast.", call_can_cast);
  rows.add("np.isdtype(dtype, kind)", "Whether the type is of a kind, such as 'integral' or 'real floating'.",
           [](const Call& call) {
             return is_of_kind(to_dtype(call["dtype"], call.label("dtype")), call["kind"],
                               call.label("kind"));
           });
  rows.add("np.finfo(dtype)", "A floating-point type's bits, eps, max, min and smallest_normal.", call_finfo);
  rows.add("np.iinfo(int_type)", "An integer type's bits, max and min.", call_iinfo);
}

}  // namespace tilecl::detail
