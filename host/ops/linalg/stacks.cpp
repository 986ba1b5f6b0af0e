#include "host/ops/linalg/stacks.hpp"

#include <tilecl/elementwise.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/views.hpp"
#include "host/graph/write.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {

Shape stack_shape(const Array& x) { return {x.shape().begin(), x.shape().end() - 2}; }

Shape with_matrices(Shape stack, std::int64_t rows, std::int64_t columns) {
  stack.insert(stack.end(), {rows, columns});
  return stack;
}

Array flat_stack(std::string_view function, const Array& x, const Shape& stack) {
  const std::int64_t rows = x.shape().end()[-2];
  const std::int64_t columns = x.shape().back();
  return reshape(broadcast_to(function, x, with_matrices(stack, rows, columns)),
                 {count_items(stack), rows, columns});
}

Array matrix_transpose(const Array& x) {
  const auto swapped = [](Shape items) {
    std::swap(items.end()[-2], items.back());
    return items;
  };
  return view(x, swapped(x.shape()), [&](Layout layout) {
    layout.strides = swapped(std::move(layout.strides));
    return layout;
  });
}

Array diagonals(const Array& x) {
  return view(x, {x.shape().begin(), x.shape().end() - 1}, [](Layout layout) {
    layout.strides.end()[-2] += layout.strides.back();
    layout.strides.pop_back();
    return layout;
  });
}

Array below_diagonal(const Array& x, std::int64_t distance) {
  const std::int64_t side = x.shape().back();
  return addresses(engine_of(x), {side, side}, {0, {1, -1}}) >= distance;
}

DType solving_type(std::string_view function, const Array& a, const Array& b) {
  check_engine(function, b, engine_of(a));
  const auto own = [](const Array& x) { return is_inexact(x.dtype()) ? x.dtype() : DType::float64; };
  return engine_of(a)->precision().by_default(promote(own(a), own(b)));
}

Matrix readable(const Array& x, runtime::Device& device) {
  return Matrix::bound({whole_storage(x)->read_whole(device), dense_layout(x.shape())}, x.dtype(), x.shape());
}

Matrix writable(Array& x, runtime::Device& device) {
  return Matrix::bound({own_storage(x)->write_whole(device), dense_layout(x.shape())}, x.dtype(), x.shape());
}

}  // namespace tilecl::detail
