#include "host/ops/linalg/stacks.hpp"

#include <tilecl/elementwise.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/views.hpp"
#include "host/graph/write.hpp"
#include "host/passes/uncut_pass.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {

Shape stack_shape(const Array& x) { return {x.shape().begin(), x.shape().end() - 2}; }

Shape with_matrices(Shape stack, std::int64_t rows, std::int64_t columns) {
  stack.insert(stack.end(), {rows, columns});
  return stack;
}

void check_matrices(std::string_view function, const Array& a) {
  if (a.ndim() < 2)
    refuse(ErrorCause::matrix, "{} takes a matrix or a stack of them, not the shape {}", function,
           shape_text(a.shape()));
}

std::int64_t side_of(std::string_view function, const Array& a) {
  if (a.ndim() < 2 || a.shape().back() != a.shape().end()[-2])
    refuse(ErrorCause::matrix, "{}: the matrix has to be square, not of shape {}", function,
           shape_text(a.shape()));
  return a.shape().back();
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

Array adjoint(const Array& x) { return matrix_transpose(kind_of(x.dtype()) == Kind::complex ? conj(x) : x); }

Array below_diagonal(const Array& x, std::int64_t distance) {
  const std::int64_t side = x.shape().back();
  return addresses(engine_of(x), {side, side}, {0, {1, -1}}) >= distance;
}

DType solving_type(std::string_view function, const Array& a, const Array& b) {
  check_engine(function, b, engine_of(a));
  const auto own = [](const Array& x) {
    return is_inexact(x.dtype()) ? widened_half(x.dtype()) : DType::float64;
  };
  return engine_of(a)->precision().by_default(promote(own(a), own(b)));
}

std::vector<Array> map_matrices(
    std::string_view function, const Array& matrices, const std::vector<Outline>& outlines,
    std::int64_t items, int buffers,
    const std::function<std::vector<Array>(const Array&, runtime::Device&)>& compute) {
  const std::shared_ptr<Engine>& engine = engine_of(matrices);
  const Shape& shape = matrices.shape();
  const std::string work =
      fmt::format("{}: a matrix of {} x {} {}", function, shape[1], shape[2], name_of(matrices.dtype()));
  if (items > INT32_MAX)
    refuse("{} needs a buffer of {} items, which passes the limit of 2**31", work, items);
  return engine->locked([&] {
    check_room(*engine, work, std::vector(buffers, items * item_bytes(matrices.dtype())));
    const std::int64_t step = std::max<std::int64_t>(engine->plan().chunk_items(matrices.dtype()) / items, 1);
    return from_boxes(engine, outlines, [&](const std::vector<PutBox>& puts) {
      for_each_box(*engine, shape, {step, shape[1], shape[2]}, [&](const Box& box, runtime::Device& device) {
        const std::vector<Array> results = compute(part_of(matrices, box), device);
        for (std::size_t at = 0; at < results.size(); ++at) {
          Box place{Shape(results[at].ndim()), results[at].shape()};
          place.first[0] = box.first[0];
          puts[at](place, results[at]);
        }
      });
    });
  });
}

Array unflattened(const Array& x, const Shape& stack) {
  Shape shape = stack;
  shape.insert(shape.end(), x.shape().begin() + 1, x.shape().end());
  return reshape(x, shape);
}

Array substituted(Triangle kind, const Array& triangle, const Array& sides) {
  std::vector<Array> solution{sides};
  UncutPass(*engine_of(sides)).replace(solution, [&](runtime::Device& device) {
    Array matrix = triangle[NewAxis{}].eval();
    Array x = sides[NewAxis{}].eval();
    substitute(device, kind, writable(matrix, device), writable(x, device));
    solution[0] = x[0];
  });
  return solution[0];
}

Matrix readable(const Array& x, runtime::Device& device) {
  return Matrix::bound({whole_storage(x)->read_whole(device), dense_layout(x.shape())}, x.dtype(), x.shape());
}

Matrix writable(Array& x, runtime::Device& device) {
  return Matrix::bound({own_storage(x)->write_whole(device), dense_layout(x.shape())}, x.dtype(), x.shape());
}

}  // namespace tilecl::detail
