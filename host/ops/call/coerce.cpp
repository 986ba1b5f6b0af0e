#include "host/ops/call/coerce.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/node.hpp"

namespace tilecl::detail {
namespace {

/// A tuple may occur in another many times over, and is then looked into once.
void collect_arrays(const Value& value, std::set<const void*>& seen, std::vector<const Array*>& arrays) {
  if (value.array() != nullptr) arrays.push_back(value.array());
  if (value.tuple() == nullptr || !seen.insert(value.tuple()).second) return;
  for (const Value& item : *value.tuple()) collect_arrays(item, seen, arrays);
}

std::vector<const Array*> arrays_in(const Value& value) {
  std::set<const void*> seen;
  std::vector<const Array*> arrays;
  collect_arrays(value, seen, arrays);
  return arrays;
}

/// Of the numbers and arrays in a value.
Kind highest_kind(const Value& value) {
  if (value.number() != nullptr) return kind_of(*value.number());
  if (value.array() != nullptr) return kind_of(value.array()->dtype());
  Kind kind = Kind::boolean;
  if (value.tuple() == nullptr) return kind;
  for (const Value& item : *value.tuple()) kind = std::max(kind, highest_kind(item));
  return kind;
}

void flatten(const Value& value, const Shape& shape, std::size_t axis, std::string_view what,
             std::vector<Number>& numbers) {
  const std::vector<Value>* items = value.tuple();
  if (items == nullptr && value.number() == nullptr && value.array() == nullptr)
    refuse_value(what, "made of numbers", value, ErrorCause::type);
  if (axis == shape.size() ? items != nullptr : items == nullptr || std::ssize(*items) != shape[axis]) {
    refuse("{} has lists of unequal lengths; the first ones give the shape {}", what, shape_text(shape));
  }
  if (items == nullptr) return numbers.push_back(to_number(value, what));
  for (const Value& item : *items) flatten(item, shape, axis + 1, what, numbers);
}

std::pair<Shape, std::vector<Number>> listed_numbers(const Value& value, std::string_view what) {
  Shape shape;
  for (const Value* inner = &value; inner != nullptr && inner->tuple() != nullptr;) {
    shape.push_back(std::ssize(*inner->tuple()));
    inner = shape.back() > 0 ? inner->tuple()->data() : nullptr;
  }
  check_shape(what, shape);
  std::vector<Number> numbers;
  flatten(value, shape, 0, what, numbers);
  return {shape, std::move(numbers)};
}

Array from_lists(const Context& context, const Value& value, std::string_view what,
                 std::optional<DType> dtype) {
  const auto [shape, numbers] = listed_numbers(value, what);
  if (!dtype) {
    DType common = numbers.empty() ? DType::float64 : DType::boolean;
    for (const Number& number : numbers) common = promote(common, default_type(number));
    dtype = engine_of(context)->precision().by_default(common);
  }
  std::vector<std::byte> items;
  for (const Number& number : numbers) {
    const Scalar item = scalar_of(number, *dtype);
    items.insert(items.end(), item.bytes.begin(), item.bytes.begin() + item_bytes(*dtype));
  }
  return array(context, *dtype, items, shape);
}

}  // namespace

std::string describe(const Value& value) {
  if (const Array* x = value.array())
    return fmt::format("an array of {} with shape {}", name_of(x->dtype()), shape_text(x->shape()));
  if (const Sparse* a = value.sparse())
    return fmt::format("a sparse matrix of {} with shape {}", name_of(a->dtype()), shape_text(a->shape()));
  if (value.text() != nullptr) return fmt::format("the string '{}'", value.text()->substr(0, 40));
  if (value.tuple() != nullptr)
    return fmt::format("a {} of {} items", value.is_list() ? "list" : "tuple", value.tuple()->size());
  return to_text(value);
}

void refuse_value(std::string_view what, std::string_view wanted, const Value& value, ErrorCause cause) {
  refuse(cause, "{} has to be {}, not {}{}", what, wanted, describe(value),
         value.sparse() != nullptr ? "; use its .data or todense()" : "");
}

Value tuple_of(const std::vector<Array>& arrays) { return Value::tuple_of({arrays.begin(), arrays.end()}); }

Value value_of(const Operand& operand) {
  return operand.array() != nullptr ? Value(*operand.array()) : Value(*operand.number());
}

void append_arrays(std::vector<Array>& arrays, const Value& value) {
  for (const Array* x : arrays_in(value)) arrays.push_back(*x);
}

void compute_lazy(const Value& value) {
  for (const Array* x : arrays_in(value)) {
    if (is_computed(*x)) x->eval();
    evaluate_together({x, 1}, Reader::host);
  }
}

Array to_array(const Context& context, const Value& value, std::string_view what,
               std::optional<DType> dtype) {
  if (const Array* x = value.array()) return dtype ? astype(*x, *dtype) : *x;
  if (const Number* number = value.number()) return full(context, {}, *number, dtype);
  if (value.tuple() == nullptr) refuse_value(what, "an array", value, ErrorCause::type);
  if (arrays_in(value).empty()) return from_lists(context, value, what, dtype);
  std::map<const void*, Array> repeated;
  std::vector<Array> layers;
  for (const Value& item : *value.tuple()) {
    const auto known = repeated.find(item.tuple());
    layers.push_back(known != repeated.end() ? known->second : to_array(context, item, what, dtype));
    if (item.tuple() != nullptr) repeated.emplace(item.tuple(), layers.back());
  }
  return stack(layers);
}

Value to_type(const Context& context, const Value& value, std::string_view what, DType dtype) {
  if (const Sparse* matrix = value.sparse()) return astype(*matrix, dtype);
  return to_array(context, value, what, dtype);
}

Operand to_operand(const Context& context, const Value& value, std::string_view what) {
  if (value.number() != nullptr) return *value.number();
  return to_array(context, value, what);
}

std::optional<std::pair<Split, Array>> to_split(const Context& context, const Value& reals,
                                                const Value& integers, std::string_view what, bool negates) {
  if (engine_of(context)->precision().has_fp64() || reals.array() != nullptr ||
      highest_kind(reals) != Kind::real || highest_kind(integers) != Kind::integer ||
      std::ranges::any_of(arrays_in(reals), [](const Array* x) { return x->ndim() > 0; }))
    return std::nullopt;
  const Array whole = to_array(context, integers, what);
  if (!rounds_as_float(whole)) return std::nullopt;
  auto [shape, numbers] = listed_numbers(reals, what);
  for (Number& number : numbers) number = negates ? -as<double>(number) : as<double>(number);
  return std::pair(split(numbers, shape, whole), whole);
}

Number to_number(const Value& value, std::string_view what) {
  if (value.number() != nullptr) return *value.number();
  if (value.array() == nullptr || value.array()->size() != 1)
    refuse_value(what, "a single number", value, ErrorCause::type);
  Scalar item{value.array()->dtype()};
  value.array()->read(item.dtype, {item.bytes.data(), size_of(item.dtype)});
  return number_of(item);
}

double to_real(const Value& value, std::string_view what) {
  const Number number = to_number(value, what);
  if (kind_of(number) == Kind::complex) refuse_value(what, "real", number);
  return as<double>(number);
}

std::int64_t to_integer(const Value& value, std::string_view what) {
  const Number number = to_number(value, what);
  if (const auto* whole = std::get_if<std::int64_t>(&number.value())) return *whole;
  const auto real = as<double>(number);
  const bool is_whole = kind_of(number) == Kind::real
                            ? real == std::floor(real) && std::abs(real) < 0x1p63
                            : kind_of(number) != Kind::complex && fits(number, DType::int64);
  if (!is_whole)
    refuse_value(what, "a whole number of at most 63 bits", number,
                 kind_of(number) == Kind::integer ? ErrorCause::overflow : ErrorCause::type);
  return as<std::int64_t>(number);
}

bool to_truth(const Value& value, std::string_view what) {
  if (value.is_none()) return false;
  if (value.text() != nullptr) return !value.text()->empty();
  if (value.tuple() != nullptr) return !value.tuple()->empty();
  if (value.array() != nullptr && value.array()->size() != 1) {
    refuse("{} needs one truth value, not {}; use any() or all(), or & | ~ item by item", what,
           describe(value));
  }
  return as<bool>(to_number(value, what));
}

std::vector<std::int64_t> to_integers(const Value& value, std::string_view what) {
  const Array* x = value.array();
  if (x != nullptr && x->ndim() == 1 && kind_of(x->dtype()) == Kind::integer &&
      x->size() <= std::int64_t{max_rank}) {
    return x->to_vector<std::int64_t>();
  }
  if (value.tuple() == nullptr) return {to_integer(value, what)};
  std::vector<std::int64_t> integers;
  for (const Value& item : *value.tuple()) integers.push_back(to_integer(item, what));
  return integers;
}

DType to_dtype(const Value& value, std::string_view what) {
  const std::string& name = to_string(value, what);
  for (const TypeTraits& type : all_types) {
    const std::string code = fmt::format(
        "{}{}", type.is_unsigned ? 'u' : std::string_view("bifc").at(static_cast<std::size_t>(type.kind)),
        type.bytes);
    if (name == code || name == '<' + code) return type.dtype;
  }
  return dtype_named(name);
}

const std::string& to_string(const Value& value, std::string_view what) {
  if (value.text() == nullptr) refuse_value(what, "a quoted string", value, ErrorCause::type);
  return *value.text();
}

}  // namespace tilecl::detail
