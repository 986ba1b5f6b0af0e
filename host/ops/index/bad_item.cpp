#include "host/ops/index/bad_item.hpp"

#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/reduce.hpp>

#include "host/core/convert.hpp"
#include "host/core/shape.hpp"
#include "host/graph/inference.hpp"
#include "host/ops/index/indexing.hpp"

namespace tilecl::detail {
namespace {

Shape unravelled(const Shape& shape, std::int64_t position) {
  Shape index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; position /= shape[axis])
    index[axis] = position % shape[axis];
  return index;
}

}  // namespace

std::string position_text(const Shape& shape, std::int64_t position) {
  return shape.size() > 1 ? shape_text(unravelled(shape, position)) : std::to_string(position);
}

Array first_true(const Array& condition) {
  if (condition.size() == 0) return zeros(condition.context(), {}, DType::int64);
  return min(where(condition,
                   addresses(engine_of(condition), condition.shape(), dense_layout(condition.shape())),
                   condition.size()));
}

std::optional<std::int64_t> first_holding(const Array& condition) {
  const auto first = item_if_known<std::int64_t>(first_true(condition));
  return first < condition.size() ? first : std::nullopt;
}

std::string item_text(const Array& x, std::int64_t position) {
  const Shape index = unravelled(x.shape(), position);
  Scalar item{x.dtype()};
  x[std::vector<Index>(index.begin(), index.end())].read(item.dtype,
                                                         {item.bytes.data(), size_of(item.dtype)});
  return number_text(number_of(item));
}

}  // namespace tilecl::detail
