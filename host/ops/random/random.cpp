#include <tilecl/elementwise.hpp>
#include <tilecl/random.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/node.hpp"
#include "runtime/program/sources.hpp"

namespace tilecl {

using namespace detail;

namespace {

/// Calls a function of kernels/tilecl/random.h, just as a user's kernel would.
Array drawn(const Context& context, std::string_view name, const Shape& shape, const RandomOptions& options,
            std::string_view function, DType dtype, const std::vector<std::uint64_t>& bounds = {}) {
  static const runtime::UserSource source{
      runtime::with_built_in_includes("#include \"tilecl/random.h\"", "generated"), {}};
  check_shape(name, shape);
  const std::shared_ptr<Engine>& engine = engine_of(context);
  const auto constant = [&](std::uint64_t value) {
    return make_array(engine, Expression::constant({}, scalar_of(value, DType::uint64)));
  };
  return engine->locked([&] {
    std::vector<Operand> operands{constant(options.seed),
                                  constant(options.stream ? *options.stream : engine->next_stream()),
                                  addresses(engine, shape, dense_layout(shape))};
    std::vector<std::pair<std::string, DType>> parameters{
        {"seed", DType::uint64}, {"stream", DType::uint64}, {"item", DType::int64}};
    for (const std::uint64_t bound : bounds) operands.emplace_back(constant(bound));
    if (!bounds.empty())
      parameters.insert(parameters.end(), {{"low", DType::uint64}, {"high", DType::uint64}});
    const std::string call =
        fmt::format("tilecl_{}(seed, stream, item{})", function, bounds.empty() ? "" : ", low, high");
    return fuse_user(name, engine->user_functions().define(source, parameters, call, dtype), operands);
  });
}

/// Halves are drawn as float32, and left for the caller to round.
Array real_numbers(const Context& context, const std::string& name, const Shape& shape,
                   const RandomOptions& options) {
  const DType dtype = engine_of(context)->precision().required(options.dtype.value_or(DType::float32), name);
  if (kind_of(dtype) != Kind::real)
    refuse("{}: the dtype has to be float16, bfloat16, float32 or float64, not {}", name, name_of(dtype));
  return drawn(context, name, shape, options, dtype == DType::float64 ? name + "_double" : name,
               widened_half(dtype));
}

Wide whole(const Number& number) {
  if (kind_of(number) > Kind::integer) refuse("integers: the bound {} is no integer", number_text(number));
  return default_type(number) == DType::uint64 ? Wide{as<std::uint64_t>(number)}
                                               : Wide{as<std::int64_t>(number)};
}

}  // namespace

Array random_bits(const Context& context, const Shape& shape, const RandomOptions& options) {
  if (options.dtype.value_or(DType::uint32) != DType::uint32)
    refuse("random_bits: the dtype is always uint32");
  return drawn(context, "random_bits", shape, options, "bits", DType::uint32);
}

Array uniform(const Context& context, const Shape& shape, const RandomOptions& options) {
  Array numbers = real_numbers(context, "uniform", shape, options);
  if (!options.dtype || !is_half(*options.dtype)) return numbers;
  // Rounding to the nearest would reach 1.
  const int steps = 1 << traits_of(*options.dtype).digits;
  return cast(floor(numbers * steps) / steps, *options.dtype);
}

Array normal(const Context& context, const Shape& shape, const RandomOptions& options) {
  return rounded_to_half(real_numbers(context, "normal", shape, options),
                         options.dtype.value_or(DType::float32));
}

Array integers(const Context& context, Number low, Number high, const Shape& shape,
               const RandomOptions& options) {
  const DType dtype = options.dtype.value_or(DType::int64);
  if (is_inexact(dtype)) refuse("integers: the dtype has to be an integer type, not {}", name_of(dtype));
  const Wide first = whole(low);
  const Wide last = whole(high) - 1;
  if (first > last)
    refuse("integers: low, {}, has to be below high, {}", number_text(low), number_text(high));
  const Number largest =
      last < 0 ? Number(static_cast<std::int64_t>(last)) : Number(static_cast<std::uint64_t>(last));
  if (dtype == DType::boolean ? first < 0 || last > 1 : !fits(low, dtype) || !fits(largest, dtype))
    refuse("integers: the range from {} to {} does not fit {}", number_text(low), number_text(high),
           name_of(dtype));
  return drawn(context, "integers", shape, options, "integer", dtype,
               {static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(last + 1)});
}

}  // namespace tilecl
