#include "host/ops/ndimage/arguments.hpp"

#include <algorithm>
#include <map>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/node.hpp"

namespace tilecl::detail {

std::vector<Value> for_each_axis(const Call& call, std::string_view name, std::size_t count) {
  const Value& given = call[name];
  if (given.array() != nullptr && given.array()->shape() == Shape{static_cast<std::int64_t>(count)}) {
    const std::vector<Array> items = call.arrays(name);
    return {items.begin(), items.end()};
  }
  if (given.tuple() == nullptr) return std::vector(count, given);
  if (given.tuple()->size() != count)
    refuse_value(call.label(name), fmt::format("one value, or one for each of {} axes", count), given);
  return *given.tuple();
}

PadOptions border_from(const Call& call, const Value& mode) {
  const std::map<std::string, PadMode> modes{
      {"reflect", PadMode::symmetric}, {"grid-mirror", PadMode::symmetric},
      {"mirror", PadMode::reflect},    {"nearest", PadMode::edge},
      {"wrap", PadMode::wrap},         {"grid-wrap", PadMode::wrap},
      {"constant", PadMode::constant}, {"grid-constant", PadMode::constant}};
  const auto found = mode.text() != nullptr ? modes.find(*mode.text()) : modes.end();
  if (found == modes.end())
    refuse_value(call.label("mode"), "'reflect', 'constant', 'nearest', 'mirror' or 'wrap'", mode);
  return {found->second, call.number("cval")};
}

DType output_type(const Call& call, DType usual) {
  if (call.has("output") && call["output"].text() == nullptr)
    refuse_value(call.label("output"), "a type, since arrays are values", call["output"]);
  return engine_of(call.context())->precision().required(call.dtype("output").value_or(usual), call.name());
}

Array as_output(const Array& x, DType dtype) {
  if (kind_of(x.dtype()) == Kind::complex && kind_of(dtype) != Kind::complex)
    refuse("a complex result needs a complex 'output', not {}", name_of(dtype));
  return cast(
      is_inexact(x.dtype()) && !is_inexact(dtype) && dtype != DType::uint64 ? cast(x, DType::int64) : x,
      dtype);
}

Neighbourhood neighbourhood_from(const Call& call, const Array& x, const Shape& extents,
                                 const PadOptions& border) {
  const std::vector<std::size_t> axes = normal_axes(call.name(), call.axes("axes"), x.ndim());
  if (extents.size() != axes.size())
    refuse("{}: the window {} needs an extent for each of {} axes", call.name(), shape_text(extents),
           axes.size());
  if (!std::ranges::is_sorted(axes)) refuse("{}: give 'axes' in rising order", call.name());
  const std::vector<Value> origins = for_each_axis(call, "origin", axes.size());
  Neighbourhood window{Shape(x.ndim(), 1), Shape(x.ndim()), border};
  for (std::size_t at = 0; at < axes.size(); ++at) {
    window.extents[axes[at]] = extents[at];
    window.origin[axes[at]] = to_integer(origins[at], call.label("origin"));
  }
  return window;
}

}  // namespace tilecl::detail
