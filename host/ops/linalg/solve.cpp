#include <algorithm>
#include <climits>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/linalg.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/reshape.hpp>
#include <tilecl/select.hpp>

#include "host/core/shape.hpp"
#include "host/driver/agreement.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/views.hpp"
#include "host/ops/index/bad_item.hpp"
#include "host/ops/linalg/condition.hpp"
#include "host/ops/linalg/factor.hpp"
#include "host/ops/linalg/small_systems.hpp"
#include "host/ops/linalg/stacks.hpp"
#include "host/passes/box_pass.hpp"

namespace tilecl {

using namespace detail;

namespace {

/// So many columns of probes ride along with the right-hand sides.
constexpr std::int64_t lu_probes = 4;
constexpr std::int64_t longest_fused_row = 16;

/// The boxes of a flat stack of results, each of which has `columns` of its own beside its matrix.
Shape steps_for(std::string_view function, const Engine& engine, const Shape& shape, DType dtype,
                bool has_sides) {
  const std::int64_t side = shape[1];
  if (count_items(shape) == 0) return shape;
  if (side > INT_MAX / side) refuse("{}: a matrix of {} rows passes the limit of 46340", function, side);
  const std::int64_t room = engine.plan().chunk_items(dtype);
  const std::int64_t bytes = side * item_bytes(dtype);
  const std::int64_t probe_columns = has_sides ? lu_probes : 0;
  std::int64_t columns = std::min(shape[2], std::max(side, room / side - probe_columns));
  check_room(engine, fmt::format("{}: a matrix of {} x {} {}", function, side, side, name_of(dtype)),
             {side * bytes, has_sides ? columns * bytes : 0});
  columns = std::min(columns, std::min(INT_MAX / side, engine.plan().alloc_bytes / bytes) - probe_columns);
  const std::int64_t items = std::max(side * std::max(side, columns + probe_columns), lu_scratch_items(side));
  return {std::max<std::int64_t>(room / items, 1), side, columns};
}

/// Speaks of the matrices of one call, by their numbers in the flat stack.
class Verdicts {
 public:
  Verdicts(std::string_view function, Shape stack) : function_(function), stack_(std::move(stack)) {}

  [[noreturn]] void refuse_matrix(std::int64_t number, std::string_view fault, std::int64_t column) const {
    refuse(ErrorCause::matrix, "{} is {}, to the precision of its type; that shows in column {}",
           subject(number), fault, column);
  }

  void doubt(std::int64_t number) { first_doubtful_ = std::min(first_doubtful_, number); }

  /// Call it after the pass.
  void announce(Engine& engine, DType dtype) const {
    const std::int64_t number = least_found(engine, first_doubtful_);
    if (number == INT64_MAX) return;
    engine.warn(fmt::format("{} is singular, or so nearly that in {} the result may have no right digit{}",
                            subject(number), name_of(dtype),
                            stack_.empty() ? "" : "; later ones may be too"));
  }

 private:
  std::string subject(std::int64_t number) const {
    return fmt::format("{}: the matrix{}", function_,
                       stack_.empty() ? "" : " at " + position_text(stack_, number));
  }

  std::string_view function_;
  Shape stack_;
  std::int64_t first_doubtful_ = INT64_MAX;
};

/// Flat stacks, after an elimination.
struct Solution {
  Array factors;
  Array unknowns;
  Array squared_errors;  ///< As squared_lu_errors() gives them.
};

Array with_probes(const Array& sides) {
  const Shape& shape = sides.shape();
  const Context context = sides.context();
  // One side joins them in a single launch.
  if (shape[2] == 1)
    return where(arange(context, 1 + lu_probes) == 0, sides,
                 probes(context, shape[1], 1 + lu_probes, sides.dtype()));
  const Array trials = probes(context, shape[1], lu_probes, sides.dtype());
  return concatenate({sides, broadcast_to("solve", trials, {shape[0], shape[1], lu_probes})}, 2);
}

/// Leaves the factors in `matrices`, and gives the solutions.
Array eliminated(Array& matrices, Array sides, runtime::Device& device) {
  // Nothing is leased while they are computed.
  sides.eval();
  matrices.eval();
  const Matrix matrix = writable(matrices, device);
  const Matrix unknowns = writable(sides, device);
  factor_lu(device, matrix, unknowns);
  substitute(device, Triangle::unit_lower_then_upper, matrix, unknowns);
  return sides;
}

Solution probed_solution(Array matrices, const Array& sides, runtime::Device& device) {
  const std::int64_t columns = sides.shape().back();
  const Array x = eliminated(matrices, with_probes(sides), device);
  const Array magnified = mean(abs(x[{Ellipsis{}, Slice{columns}}]), {.axis = -1});
  // Fused, it would be read down a column for every row.
  constexpr std::int64_t most_fused_items = 1 << 16;
  if (matrices.shape().back() > longest_fused_row && matrices.size() > most_fused_items) magnified.eval();
  return {matrices, x[{Ellipsis{}, Slice{0, columns}}], squared_lu_errors(matrices, magnified)};
}

/// A whole inverse needs no probes.
Solution equilibrated_solution(const Array& matrices, const Array& sides, bool inverts,
                               runtime::Device& device) {
  const Array row_sizes = row_sizes_of(matrices);
  // Short rows are done sooner with probes, whose sums are fused.
  if (!inverts || matrices.shape().back() <= longest_fused_row)
    return probed_solution(equilibrated(matrices, row_sizes), equilibrated(sides, row_sizes), device);
  Array factors = equilibrated(matrices, row_sizes);
  const Array x = eliminated(factors, equilibrated(sides, row_sizes), device);
  return {factors, x, squared_lu_errors(factors, norm(x * matrix_transpose(row_sizes), {.axis = -1}))};
}

/// `first` is the number of the box's first matrix. With `inverts`, the sides are the whole identity.
Array solve_box(const Array& matrices, const Array& sides, bool inverts, std::int64_t first,
                Verdicts& verdicts, runtime::Device& device) {
  constexpr double bound = doubtful_error * doubtful_error;
  const ReduceOptions each_matrix{.axis = {1, 2}};
  if (std::optional<Array> x = solve_small_systems(matrices, sides, inverts, device)) return *x;
  std::optional scaled = equilibrated_solution(matrices, sides, inverts, device);
  Array x = scaled->unknowns;
  if (sum(scaled->squared_errors).item<double>() < bound) return x;

  const Array errors = sum(scaled->squared_errors, each_matrix);
  scaled.reset();
  // NaN in a matrix shows in its result.
  const Array doubtful = flatnonzero(~(errors < bound) & all(isfinite(matrices), each_matrix));
  if (doubtful.size() == 0) return x;

  // Where it is the columns that differ in scale, scaling the rows can do harm.
  const Solution plain = probed_solution(matrices[doubtful], sides[doubtful], device);
  const Array plain_errors = sum(plain.squared_errors, each_matrix);
  const Array is_better = (plain_errors <= errors[doubtful]) | isnan(errors[doubtful]);
  x.assign({doubtful}, where(is_better[{Slice{}, NewAxis{}, NewAxis{}}], plain.unknowns, x[doubtful]));

  const Array is_doubtful = ~(plain_errors < bound);
  const auto number_of_doubtful = [&](std::int64_t at) { return first + doubtful[at].item<std::int64_t>(); };
  const std::int64_t side = matrices.shape().back();
  if (const auto lost = first_holding(lost_lu_pivots(plain.factors) & is_doubtful[{Slice{}, NewAxis{}}]))
    verdicts.refuse_matrix(number_of_doubtful(*lost / side), "singular", *lost % side);
  if (const auto at = first_holding(is_doubtful)) verdicts.doubt(number_of_doubtful(*at));
  return x;
}

Array solved(std::string_view function, const Array& a, const Array& b) {
  const std::int64_t side = side_of(function, a);
  const DType dtype = solving_type(function, a, b);
  const Shape stack = broadcast_shapes(function, stack_shape(a), stack_shape(b));
  const std::shared_ptr<Engine>& engine = engine_of(a);
  return engine->locked([&] {
    const Array matrices = flat_stack(function, cast(a, dtype), stack);
    const Array sides = flat_stack(function, cast(b, dtype), stack);
    Verdicts verdicts(function, stack);
    const auto compute = [&](const Box& box, runtime::Device& device) {
      return solve_box(part_of(matrices, {{box.first[0], 0, 0}, {box.extents[0], side, side}}),
                       part_of(sides, box), function == "inv" && box.extents[2] == side, box.first[0],
                       verdicts, device);
    };
    const Shape steps = steps_for(function, *engine, sides.shape(), dtype, true);
    const Array x = map_boxes(engine, sides.shape(), dtype, steps, compute);
    verdicts.announce(*engine, dtype);
    return reshape(x, with_matrices(stack, side, b.shape().back()));
  });
}

/// `first` is the number of the box's first matrix.
Array factor_box(const Array& matrices, std::int64_t first, Verdicts& verdicts, runtime::Device& device) {
  Array factors = matrices;
  if (const Matrix matrix = writable(factors, device); !factor_small_cholesky(device, matrix))
    factor_cholesky(device, matrix);
  if (!are_clearly_definite(matrices, factors)) {
    const std::int64_t side = matrices.shape().back();
    const Array noise = sqrt(real(diagonal_of(matrices))) * std::sqrt(noise_share(matrices.dtype()));
    const Array is_lost = ~(real(diagonal_of(factors)) > noise);
    if (const auto at =
            first_holding(is_lost | ~(cholesky_errors(matrices, factors, device) < doubtful_error))) {
      if (const auto lost = first_holding(is_lost))
        verdicts.refuse_matrix(first + *lost / side, "not finite, or not positive definite", *lost % side);
      verdicts.doubt(first + *at / side);
    }
  }
  return where(below_diagonal(factors, 0), factors, 0);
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
    Verdicts verdicts(name, stack);
    const auto compute = [&](const Box& box, runtime::Device& device) {
      return factor_box(part_of(matrices, box), box.first[0], verdicts, device);
    };
    const Shape steps = steps_for(name, *engine, matrices.shape(), dtype, false);
    const Array factors = map_boxes(engine, matrices.shape(), dtype, steps, compute);
    verdicts.announce(*engine, dtype);
    return reshape(factors, a.shape());
  });
}

}  // namespace tilecl
