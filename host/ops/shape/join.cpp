#include <algorithm>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/extend.hpp"
#include "host/ops/index/indexing.hpp"

// Functions that lay arrays side by side.
namespace tilecl {

using namespace detail;

namespace {

/// Two or three stored parts as a way of loading them, if they can be that. More would be loaded for each
/// item.
std::optional<Array> joined_lazily(const std::vector<Array>& parts, std::size_t axis, const Shape& shape,
                                   DType dtype) {
  constexpr std::size_t most_parts = 3;
  // A smaller copy is cheaper than the kernels that would have to be built.
  constexpr std::int64_t least_items = 1 << 16;
  const auto is_plain = [&](const Array& part) { return part.dtype() == dtype && !is_computed(part); };
  if (parts.size() > most_parts || count_items(shape) < least_items || !std::ranges::all_of(parts, is_plain))
    return std::nullopt;
  Layout places{0, Shape(shape.size())};
  places.strides[axis] = 1;
  std::optional<Array> result;
  std::int64_t start = 0;
  for (const Array& part : parts) {
    Extension extension{Border::edge};
    for (const std::int64_t size : shape) extension.axes.push_back({size});
    extension.axes[axis].before = start;
    const std::optional<Array> stretched = extended(part, std::move(extension));
    if (!stretched) return std::nullopt;
    result =
        result ? where(addresses(engine_of(part), shape, places) < start, *result, *stretched) : *stretched;
    start += part.shape()[axis];
  }
  return result;
}

Array joined(std::string_view function, const std::vector<Array>& parts, std::int64_t given_axis) {
  const Array& first = parts.front();
  const std::size_t axis = normal_axis(function, given_axis, first.shape().size());
  Shape shape = first.shape();
  shape[axis] = 0;
  // Starting from the highest kind keeps int16, uint16 and float32 at float32.
  DType dtype = std::ranges::max(parts, {}, [](const Array& part) { return kind_of(part.dtype()); }).dtype();
  for (const Array& part : parts) {
    check_engine(function, part, engine_of(first));
    Shape expected = first.shape();
    if (part.ndim() == first.ndim()) expected[axis] = part.shape()[axis];
    if (part.shape() != expected) {
      refuse("{}: the shapes {} and {} differ along another axis than {}", function,
             shape_text(first.shape()), shape_text(part.shape()), axis);
    }
    shape[axis] += expected[axis];
    check_shape(function, shape);
    dtype = promote(dtype, part.dtype());
  }
  if (parts.size() == 1) return first;

  dtype = engine_of(first)->precision().by_default(dtype);
  if (std::optional<Array> loaded = joined_lazily(parts, axis, shape, dtype)) return *loaded;

  Array result = uninitialised(engine_of(first), shape, dtype);
  std::int64_t start = 0;
  for (const Array& part : parts) {
    result.assign(along(axis, Slice{start, start + part.shape()[axis]}), part);
    start += part.shape()[axis];
  }
  return result;
}

}  // namespace

Array concatenate(const std::vector<Array>& parts, std::optional<int> axis) {
  if (parts.empty()) refuse("concatenate: there has to be at least one array");
  if (axis) return joined("concatenate", parts, *axis);
  std::vector<Array> flat;
  flat.reserve(parts.size());
  for (const Array& part : parts) flat.push_back(reshape(part, {part.size()}));
  return joined("concatenate", flat, 0);
}

Array stack(const std::vector<Array>& parts, int axis) {
  if (parts.empty()) refuse("stack: there has to be at least one array");
  const Shape& shape = parts.front().shape();
  const std::size_t place = normal_axis("stack", axis, shape.size() + 1);
  std::vector<Array> layers;
  for (const Array& part : parts) {
    if (part.shape() != shape)
      refuse("stack: the shapes {} and {} differ", shape_text(shape), shape_text(part.shape()));
    layers.push_back(part[along(place, NewAxis{})]);
  }
  return joined("stack", layers, axis);
}

}  // namespace tilecl
