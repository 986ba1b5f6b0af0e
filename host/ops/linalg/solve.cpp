#include <algorithm>
#include <climits>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/linalg.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/reshape.hpp>

#include "host/array/box_pass.hpp"
#include "host/array/fuse.hpp"
#include "host/array/shape.hpp"
#include "host/ops/bad_item.hpp"
#include "host/ops/linalg/factor.hpp"
#include "host/ops/linalg/stacks.hpp"

namespace tilecl {

using namespace detail;

namespace {

std::int64_t side_of(std::string_view function, const Array& a) {
  if (a.ndim() < 2 || a.shape().back() != a.shape().end()[-2])
    refuse("{}: the matrix has to be square, not of shape {}", function, shape_text(a.shape()));
  return a.shape().back();
}

/// The boxes of a flat stack of results, each of which has `columns` of its own beside its matrix.
Shape steps_for(std::string_view function, const Engine& engine, const Shape& shape, DType dtype,
                bool has_sides) {
  const std::int64_t side = shape[1];
  if (count_items(shape) == 0) return shape;
  if (side > INT_MAX / side) refuse("{}: a matrix of {} rows passes the limit of 46340", function, side);
  const std::int64_t room = engine.chunk_items(dtype);
  const std::int64_t columns = std::min(shape[2], std::max(side, room / side));
  const std::int64_t bytes = side * item_bytes(dtype);
  check_room(engine, fmt::format("{}: a matrix of {} x {} {}", function, side, side, name_of(dtype)),
             {side * bytes, has_sides ? columns * bytes : 0});
  return {std::max<std::int64_t>(room / std::max(side * std::max(side, columns), lu_scratch_items(side)), 1),
          side, columns};
}

/// Whether each position lies at least `distance` below the diagonal.
Array below_diagonal(const Array& x, std::int64_t distance) {
  const std::int64_t side = x.shape().back();
  return addresses(engine_of(x), {side, side}, {0, {1, -1}}) >= distance;
}

/// `is_lost` has an item for each diagonal entry of a box's matrices.
void check_pivots(std::string_view function, std::string_view fault, const Array& is_lost, const Box& box,
                  const Shape& stack) {
  const auto first = first_true(is_lost).item<std::int64_t>();
  if (first == is_lost.size()) return;
  const std::int64_t side = is_lost.shape().back();
  refuse("{}: the matrix{} is {}, to the precision of its type; that shows in column {}", function,
         stack.empty() ? "" : " at " + position_text(stack, box.first[0] + first / side), fault,
         first % side);
}

/// A pivot is what remains of a sum, and is compared with the terms. Each earlier step adds to its error, but
/// allowing for that in single precision would refuse sound matrices.
Array lost_pivots(const Array& factors) {
  const DType dtype = factors.dtype();
  const double noise =
      noise_share(dtype) * static_cast<double>(needs_fp64(dtype) ? factors.shape().back() : 1);
  const Array terms =
      where(below_diagonal(factors, 1), abs(factors) * noise * abs(matrix_transpose(factors)), 0);
  const Array pivots = abs(diagonals(factors));
  return (pivots <= sum(terms, {.axis = -1})) & isfinite(pivots);
}

Array solved(std::string_view function, const Array& a, const Array& b) {
  const std::int64_t side = side_of(function, a);
  const DType dtype = solving_type(function, a, b);
  const Shape stack = broadcast_shapes(function, stack_shape(a), stack_shape(b));
  const std::shared_ptr<Engine>& engine = engine_of(a);
  return engine->locked([&] {
    const Array matrices = flat_stack(function, cast(a, dtype), stack);
    const Array sides = flat_stack(function, cast(b, dtype), stack);
    const auto solve_box = [&](const Box& box, runtime::Device& device) {
      Array factors = part_of(matrices, {{box.first[0], 0, 0}, {box.extents[0], side, side}});
      Array x = part_of(sides, box);
      // Nothing is leased while they are computed.
      factors.eval();
      x.eval();
      {
        const Matrix matrix = writable(factors, device);
        const Matrix unknowns = writable(x, device);
        factor_lu(device, matrix, unknowns);
        substitute(device, Triangle::unit_lower, matrix, unknowns);
        substitute(device, Triangle::upper, matrix, unknowns);
      }
      check_pivots(function, "singular", lost_pivots(factors), box, stack);
      return x;
    };
    const Shape steps = steps_for(function, *engine, sides.shape(), dtype, true);
    return reshape(map_boxes(engine, sides.shape(), dtype, steps, solve_box),
                   with_matrices(stack, side, b.shape().back()));
  });
}

}  // namespace

Array solve(const Array& a, const Array& b) {
  const std::int64_t side = side_of("solve", a);
  if (b.ndim() == 0 || b.shape()[std::max(b.ndim() - 2, 0)] != side) {
    refuse("solve: a matrix of shape {} needs a right side of {} rows, not one of shape {}",
           shape_text(a.shape()), side, shape_text(b.shape()));
  }
  return b.ndim() == 1 ? solved("solve", a, b[{Slice{}, NewAxis{}}])[{Ellipsis{}, 0}] : solved("solve", a, b);
}

Array inv(const Array& a) {
  return solved("inv", a, eye(a.context(), side_of("inv", a), {.dtype = solving_type("inv", a, a)}));
}

Array cholesky(const Array& a) {
  constexpr std::string_view name = "cholesky";
  side_of(name, a);
  const DType dtype = solving_type(name, a, a);
  const Shape stack = stack_shape(a);
  const std::shared_ptr<Engine>& engine = engine_of(a);
  return engine->locked([&] {
    const Array matrices = flat_stack(name, cast(a, dtype), stack);
    const auto factor_box = [&](const Box& box, runtime::Device& device) {
      const Array given = part_of(matrices, box);
      Array factors = given;
      factor_cholesky(device, writable(factors, device));
      const Array noise = sqrt(real(diagonals(given))) * std::sqrt(noise_share(dtype));
      check_pivots(name, "not finite, or not positive definite", ~(real(diagonals(factors)) > noise), box,
                   stack);
      return where(below_diagonal(factors, 0), factors, 0);
    };
    const Shape steps = steps_for(name, *engine, matrices.shape(), dtype, false);
    return reshape(map_boxes(engine, matrices.shape(), dtype, steps, factor_box), a.shape());
  });
}

}  // namespace tilecl
