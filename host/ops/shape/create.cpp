#include <cmath>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/views.hpp"
#include "host/storage/host_items.hpp"

namespace tilecl {

using namespace detail;

namespace {

DType chosen_type(const Context& context, std::string_view function, std::optional<DType> asked,
                  DType usual) {
  return asked ? engine_of(context)->precision().required(*asked, function)
               : engine_of(context)->precision().by_default(usual);
}

Array filled(const Context& context, std::string_view function, const Shape& shape, const Number& value,
             DType dtype) {
  check_shape(function, shape);
  return make_array(engine_of(context), Expression::constant(shape, scalar_of(value, dtype)));
}

Array addresses(const Context& context, std::string_view function, const Shape& shape, Layout layout) {
  check_shape(function, shape);
  return detail::addresses(engine_of(context), shape, std::move(layout));
}

/// start + i * step, in the widest floating-point type that the devices have.
Array ramp(const Context& context, std::string_view function, std::int64_t count, double start, double step) {
  const DType widest = engine_of(context)->precision().has_fp64() ? DType::float64 : DType::float32;
  return cast(addresses(context, function, {count}, {0, {1}}), widest) * step + start;
}

Array whole_range(const Context& context, const Number& start, const Number& stop, const Number& step,
                  DType dtype) {
  for (const Number& number : {start, stop, step}) scalar_of(number, DType::int64);
  const Wide first = as<std::int64_t>(start);
  const Wide stride = as<std::int64_t>(step);
  const Wide distance = as<std::int64_t>(stop) - first;
  const Wide count = std::clamp<Wide>((distance + stride - (stride > 0 ? 1 : -1)) / stride, 0, INT64_MAX);
  if (count > 0) {
    for (const Wide end : {first, first + (count - 1) * stride})
      scalar_of(static_cast<std::int64_t>(end), dtype);
  }
  const Layout layout{static_cast<std::int64_t>(first), {static_cast<std::int64_t>(stride)}};
  return cast(addresses(context, "arange", {static_cast<std::int64_t>(count)}, layout), dtype);
}

/// The floors of `count` points, `gaps` of which span the distance. float32 would round them, so only what
/// lies between whole numbers is left to it.
Array whole_points(const Context& context, double start, double stop, std::int64_t count, std::int64_t gaps) {
  const auto first = as<std::int64_t>(std::floor(start));
  const auto distance = as<std::int64_t>(std::floor(stop) - std::floor(start));
  const Array steps = addresses(context, "linspace", {count}, {0, {1}});
  const Array rests = steps * (distance % gaps);
  Array floors = first + steps * (distance / gaps) + floor_divide(rests, gaps);
  const double low = start - std::floor(start);
  const double high = stop - std::floor(stop);
  if (low == 0 && high == 0) return floors;
  const Array fractions =
      (cast(rests % gaps, DType::float32) + cast(steps, DType::float32) * (high - low)) / gaps + low;
  return floors + cast(floor(fractions), DType::int64);
}

}  // namespace

Array array(const Context& context, DType dtype, std::span<const std::byte> items, const Shape& shape) {
  check_shape("array", shape);
  if (items.size() != count_items(shape) * size_of(dtype)) {
    refuse("array: the shape {} needs {} items, but {} were given", shape_text(shape), count_items(shape),
           items.size() / size_of(dtype));
  }
  const std::shared_ptr<Engine>& engine = engine_of(context);
  return engine->locked([&] {
    auto storage =
        std::make_shared<Storage>(engine, engine->precision().required(dtype, "array"), count_items(shape));
    fill_from_host(*storage, [&](std::uint64_t at, std::span<std::byte> piece) {
      convert(&items[at], dtype, piece.data(), dtype, piece.size() / size_of(dtype));
    });
    return make_array(engine, stored(shape, std::move(storage)));
  });
}

Array full(const Context& context, const Shape& shape, const Operand& value, std::optional<DType> dtype) {
  if (const Number* number = value.number()) {
    return filled(context, "full", shape, *number,
                  chosen_type(context, "full", dtype, default_type(*number)));
  }
  const Array& items = *value.array();
  check_engine("full", items, engine_of(context));
  check_shape("full", shape);
  return broadcast_to("full", cast(items, chosen_type(context, "full", dtype, items.dtype())), shape);
}

Array zeros(const Context& context, const Shape& shape, std::optional<DType> dtype) {
  return filled(context, "zeros", shape, 0, chosen_type(context, "zeros", dtype, DType::float64));
}

Array ones(const Context& context, const Shape& shape, std::optional<DType> dtype) {
  return filled(context, "ones", shape, 1, chosen_type(context, "ones", dtype, DType::float64));
}

Array zeros_like(const Array& x, std::optional<DType> dtype) {
  return zeros(x.context(), x.shape(), dtype.value_or(x.dtype()));
}

Array arange(const Context& context, Number stop, std::optional<DType> dtype) {
  return arange(context, 0, stop, 1, dtype);
}

Array arange(const Context& context, Number start, Number stop, Number step, std::optional<DType> dtype) {
  const Kind kind = std::max({kind_of(start), kind_of(stop), kind_of(step)});
  if (kind == Kind::complex) refuse("arange: start, stop and step have to be real");
  if (!as<bool>(step)) refuse("arange: the step is 0");
  if (kind <= Kind::integer) {
    return whole_range(context, start, stop, step, chosen_type(context, "arange", dtype, DType::int64));
  }
  const auto first = as<double>(start);
  const double count = std::ceil((as<double>(stop) - first) / as<double>(step));
  if (std::isnan(count)) {
    refuse("arange: there is no range from {} to {} in steps of {}", first, number_text(stop),
           number_text(step));
  }
  // NumPy steps by the rounded distance between the first two items.
  if (dtype && kind_of(*dtype) == Kind::integer) {
    const auto whole = as<std::int64_t>(first);
    const Layout layout{whole, {as<std::int64_t>(std::trunc(first + as<double>(step)) - std::trunc(first))}};
    return cast(addresses(context, "arange", {as<std::int64_t>(std::max(count, 0.0))}, layout), *dtype);
  }
  const double stride = (first + as<double>(step)) - first;
  return cast(ramp(context, "arange", as<std::int64_t>(std::max(count, 0.0)), first, stride),
              chosen_type(context, "arange", dtype, DType::float64));
}

Array linspace(const Context& context, double start, double stop, std::int64_t count,
               const LinspaceOptions& options) {
  const DType dtype = chosen_type(context, "linspace", options.dtype, DType::float64);
  const std::int64_t gaps = options.endpoint ? count - 1 : count;
  if (kind_of(dtype) == Kind::integer && !engine_of(context)->precision().has_fp64() &&
      std::abs(start) + std::abs(stop) < 0x1p62) {
    const Array floors = whole_points(context, start, stop, count, std::max<std::int64_t>(gaps, 1));
    const auto saturated = [&](double bound) { return as<std::int64_t>(number_of(scalar_of(bound, dtype))); };
    return cast(clip(floors, saturated(-0x1p62), saturated(0x1p62)), dtype);
  }
  Array points =
      ramp(context, "linspace", count, start, gaps > 0 ? (stop - start) / static_cast<double>(gaps) : 0);
  if (!is_inexact(dtype)) points = cast(points, engine_of(context)->precision().by_default(DType::float64));
  if (options.endpoint && count > 1) points = where(arange(context, count) == gaps, stop, points);
  return cast(kind_of(dtype) == Kind::integer ? floor(points) : points, dtype);
}

Array eye(const Context& context, std::int64_t rows, const EyeOptions& options) {
  const Array diagonals = addresses(context, "eye", {rows, options.columns.value_or(rows)}, {0, {-1, 1}});
  return cast(diagonals == options.diagonal, chosen_type(context, "eye", options.dtype, DType::float64));
}

}  // namespace tilecl
