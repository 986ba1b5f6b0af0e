#include "host/ops/user/kernel_arguments.hpp"

#include <algorithm>
#include <cmath>
#include <tilecl/create.hpp>

#include "host/core/shape.hpp"

namespace tilecl::detail {
namespace {

using Space = runtime::KernelParameter::Space;

std::string describe(const Argument& argument) {
  const auto& value = Handles::held(argument);
  if (const Array* x = array_of_argument(argument))
    return fmt::format("an array of {} with shape {}", name_of(x->dtype()), shape_text(x->shape()));
  if (const auto* number = std::get_if<Number>(&value)) return "the number " + number_text(*number);
  if (const auto* lanes = std::get_if<std::vector<Number>>(&value))
    return fmt::format("a list of {} numbers", lanes->size());
  if (const auto* record = std::get_if<Bytes>(&value))
    return fmt::format("a struct of {} bytes", record->bytes.size());
  if (std::holds_alternative<Sampler>(value)) return "a sampler";
  return std::holds_alternative<Local>(value) ? "local memory" : "None";
}

bool is_same_scalar(DType given, DType declared) {
  // OpenCL has no type for it, so a kernel takes its bits.
  if (given == DType::bfloat16) return declared == DType::uint16;
  const bool is_byte = size_of(declared) == 1;
  return real_part(given) == declared ||
         (is_byte && (given == DType::boolean || declared == DType::boolean) && size_of(given) == 1);
}

/// A cast keeps the values and a view the bytes, and only the user knows which of them the kernel wants.
[[noreturn]] void refuse_items(DType declared, DType given, const Argument& argument) {
  const std::string_view name = name_of(declared);
  std::string advice = fmt::format("convert its values with {}()", name);
  if (!is_inexact(declared) && promote(given, declared) != declared) {
    advice = "only if all its values fit that type, " + advice;
    if (size_of(declared) == 1)
      advice = fmt::format("if the kernel reads raw data, pass its bytes as x.view('{}'); {}", name, advice);
  }
  if (size_of(declared) > 1 && given == DType::uint8)
    advice += fmt::format(", or if it holds raw bytes pass x.view('{}')", name);
  if (kind_of(given) == Kind::complex && is_inexact(declared))
    advice = fmt::format("convert it to the complex type whose parts are {}, or pass x.real", name);
  refuse(ErrorCause::type, "it takes an array of {}, not {}; {}", name, describe(argument), advice);
}

void check_items(const CType& type, const Array& x, const Argument& argument) {
  if (type.is_spelt_out) {
    if (!is_same_scalar(x.dtype(), *type.scalar)) refuse_items(*type.scalar, x.dtype(), argument);
    if (type.lanes == 3 && (x.ndim() == 0 || x.shape().back() != 4))
      refuse_argument("an array whose last axis has 4 items, as OpenCL pads vectors of 3", argument);
    return;
  }
  if (type.bytes == 0 || x.dtype() == DType::uint8) return;
  if (type.scalar && (is_inexact(*type.scalar) || is_inexact(x.dtype())) &&
      real_part(x.dtype()) != *type.scalar)
    refuse_argument(fmt::format("an array of {}", name_of(*type.scalar)), argument);
  std::int64_t row_bytes = item_bytes(x.dtype());
  for (std::size_t axis = x.shape().size(); row_bytes != type.bytes && axis-- > 0;)
    row_bytes *= x.shape()[axis];
  if (row_bytes != type.bytes)
    refuse_argument(fmt::format("an array whose items or rows have {} bytes, or one of uint8", type.bytes),
                    argument);
}

/// Whether it points to `half` or to a vector of those, such as `half4`.
bool points_to_halves(const TypedParameter& parameter) {
  const std::string& type = parameter.type;
  return type.substr(0, type.find_last_not_of("*123468 ") + 1) == "half";
}

void append_lane(std::vector<std::byte>& bytes, Number number, DType dtype) {
  const auto real = as<double>(number);
  const bool is_real = kind_of(number) == Kind::real;
  if (is_real && !is_inexact(dtype) && real == std::floor(real) && std::abs(real) < 0x1p63)
    number = as<std::int64_t>(number);
  const bool overflows =
      dtype == DType::float32 && std::isfinite(real) && std::isinf(static_cast<float>(real));
  if (kind_of(number) > std::max(kind_of(dtype), Kind::integer) || !fits(number, dtype) || overflows)
    refuse("the number {} does not fit {}", number_text(number), name_of(dtype));
  const Scalar value = scalar_of(number, dtype);
  bytes.insert(bytes.end(), value.bytes.begin(), value.bytes.begin() + item_bytes(dtype));
}

void from_numbers(const CType& type, std::span<const Number> numbers, const Argument& argument,
                  std::vector<std::byte>& bytes) {
  if (!type.scalar) refuse_argument(fmt::format("a struct of {} bytes", type.bytes), argument);
  if (numbers.size() == 1 && kind_of(numbers[0]) == Kind::complex && type.lanes == 2) {
    const auto pair = as<std::complex<double>>(numbers[0]);
    return from_numbers(type, std::array<Number, 2>{pair.real(), pair.imag()}, argument, bytes);
  }
  if (std::ssize(numbers) != type.lanes)
    refuse_argument(type.lanes == 1 ? "a number" : fmt::format("a list of {} numbers", type.lanes), argument);
  bytes.clear();
  for (const Number& number : numbers) append_lane(bytes, number, *type.scalar);
  bytes.resize(type.bytes);
}

void from_array(const CType& type, const Array& x, const Argument& argument, std::vector<std::byte>& bytes) {
  const std::int64_t given = x.size() * item_bytes(x.dtype());
  if (!type.scalar && given != type.bytes)
    refuse_argument(fmt::format("a value of {} bytes", type.bytes), argument);
  if (type.scalar &&
      (!is_same_scalar(x.dtype(), *type.scalar) || given != type.lanes * item_bytes(*type.scalar)))
    refuse_argument(fmt::format("{} {} by value", type.lanes, name_of(*type.scalar)), argument);
  bytes.assign(type.bytes, {});
  x.read(x.dtype(), std::span(bytes.data(), given));
}

}  // namespace

void refuse_argument(std::string_view wanted, const Argument& argument) {
  refuse(ErrorCause::type, "it takes {}, not {}", wanted, describe(argument));
}

const Array* array_of_argument(const Argument& argument) {
  if (const auto* place = std::get_if<Array*>(&Handles::held(argument))) return *place;
  if (const auto* input = std::get_if<In>(&Handles::held(argument))) return &input->array;
  return std::get_if<Array>(&Handles::held(argument));
}

std::string TypedParameter::declaration() const {
  if (is_image())
    return fmt::format("{} {} {}",
                       is_const        ? "read_only"
                       : is_write_only ? "write_only"
                                       : "read_write",
                       type, name);
  constexpr std::array spaces{"", "global ", "constant ", "local ", "", "pipe "};
  return fmt::format("{}{}{} {}", spaces.at(static_cast<std::size_t>(space)),
                     is_const && space == Space::global ? "const " : "", type, name);
}

std::vector<TypedParameter> typed_parameters(const ProgramState& program,
                                             const std::vector<runtime::KernelParameter>& parameters) {
  std::vector<TypedParameter> typed;
  std::vector<std::size_t> unknown;
  std::vector<std::string> questions;
  for (const runtime::KernelParameter& parameter : parameters) {
    typed.push_back({parameter});
    if (parameter.space == Space::pipe || parameter.type == "queue_t")
      refuse("its parameter '{}' is a {}, which tilecl does not pass", parameter.name,
             parameter.space == Space::pipe ? "pipe" : "device queue");
    if (typed.back().is_image() || typed.back().is_sampler()) continue;
    const bool has_star = parameter.type.ends_with('*');
    const std::string name = parameter.type.substr(0, parameter.type.find_last_not_of("* ") + 1);
    if (const std::optional<CType> type = spelt_out_type(name)) {
      typed.back().item = *type;
    } else if (name == "half") {
      typed.back().item.bytes = 2;
    } else if (name != "void" && parameter.space != Space::local) {
      unknown.push_back(typed.size() - 1);
      questions.push_back(has_star || parameter.space == Space::value ? name : fmt::format("*({})0", name));
    }
  }
  if (questions.empty()) return typed;
  const std::vector<CType> answers = program.types_of(questions);
  for (std::size_t at = 0; at < unknown.size(); ++at) typed[unknown[at]].item = answers[at];
  return typed;
}

std::optional<Array> pointed_array(const std::shared_ptr<Engine>& engine, const TypedParameter& parameter,
                                   const Argument& argument) {
  if (parameter.is_image() && array_of_argument(argument) == nullptr) refuse_argument("an array", argument);
  if (std::holds_alternative<std::nullptr_t>(Handles::held(argument))) return std::nullopt;
  if (const auto* record = std::get_if<Bytes>(&Handles::held(argument));
      record != nullptr && !parameter.is_written()) {
    if (parameter.item.is_spelt_out || std::ssize(record->bytes) != parameter.item.bytes)
      refuse_argument(fmt::format("an array, or a struct of {} bytes", parameter.item.bytes), argument);
    return array(Handles::context(engine), DType::uint8, record->bytes, {parameter.item.bytes});
  }
  const Array* x = array_of_argument(argument);
  if (x == nullptr) refuse_argument("an array", argument);
  check_engine("the argument", *x, engine);
  // Integers may hold the bits of halves, and are checked by their size.
  if (!points_to_halves(parameter) || !is_inexact(x->dtype())) {
    if (!parameter.is_image()) check_items(parameter.item, *x, argument);
  } else if (x->dtype() != DType::float16) {
    refuse_items(DType::float16, x->dtype(), argument);
  }
  if (parameter.is_written() && std::holds_alternative<Array>(Handles::held(argument))) {
    refuse(
        "the {}, and the kernel's writes to an expression would be lost; pass a bare name or a slice of one, "
        "or drop them with {{\"in\": ...}} (In{{x}} in C++)",
        parameter.is_image() ? "image is not read_only" : "pointer is not const");
  }
  return *x;
}

std::int64_t local_bytes(const Argument& argument) {
  const auto* room = std::get_if<Local>(&Handles::held(argument));
  if (room == nullptr) refuse_argument("local memory, as {\"local\": bytes}", argument);
  constexpr std::int64_t far_too_much = std::int64_t{1} << 48;
  if (room->bytes < 1 || room->bytes > far_too_much)
    refuse("{} bytes of local memory are out of range", room->bytes);
  return room->bytes;
}

void encode_value(const TypedParameter& parameter, const Argument& argument, std::vector<std::byte>& bytes) {
  const CType& type = parameter.item;
  const auto& value = Handles::held(argument);
  if (const auto* number = std::get_if<Number>(&value))
    return from_numbers(type, {number, 1}, argument, bytes);
  if (const auto* lanes = std::get_if<std::vector<Number>>(&value))
    return from_numbers(type, *lanes, argument, bytes);
  if (const Array* x = array_of_argument(argument)) return from_array(type, *x, argument, bytes);
  const auto* record = std::get_if<Bytes>(&value);
  if (type.scalar && (record == nullptr || type.lanes == 1))
    refuse_argument(type.lanes == 1 ? "a number" : fmt::format("a list of {} numbers", type.lanes), argument);
  if (record == nullptr || std::ssize(record->bytes) != type.bytes)
    refuse_argument(fmt::format("a struct of {} bytes", type.bytes), argument);
  bytes = record->bytes;
}

}  // namespace tilecl::detail
