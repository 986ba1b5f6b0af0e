#include <algorithm>
#include <cmath>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/linalg.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/reshape.hpp>

#include "host/codegen/vendor_paths.hpp"
#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/inference.hpp"
#include "host/graph/write.hpp"
#include "host/ops/index/bad_item.hpp"
#include "host/ops/linalg/algebra_kernel.hpp"
#include "host/ops/linalg/condition.hpp"
#include "host/ops/linalg/factor.hpp"
#include "host/ops/linalg/stacks.hpp"
#include "host/ops/linalg/tuning.hpp"
#include "host/passes/array_fold_pass.hpp"
#include "host/passes/box_pass.hpp"
#include "host/storage/storage.hpp"
#include "runtime/base/arithmetic.hpp"

// Tall-skinny QR. Rows can be replaced by their R without changing the solution, so spans of rows are, then
// stacks of their Rs, until one is left. Tables lie by columns here.

namespace tilecl {

using namespace detail;

namespace {

constexpr std::int64_t least_share = 1024;  ///< Rows of a span.

/// The first `unknowns` rows of each span's R, stacked.
Array factor_spans(Array table, std::int64_t unknowns, runtime::Device& device) {
  constexpr std::int64_t widest_alone = 64;
  constexpr std::int64_t most_workers = 32;
  const std::int64_t columns = table.shape()[0];
  const std::int64_t height = table.shape()[1];
  const std::int64_t share = std::max(least_share, 4 * unknowns);
  const std::int64_t spans = divide_up(height, share);
  const std::int64_t group =
      group_size(device, device.tuning()[tunables::product_group], 2 * item_bytes(table.dtype()));
  const std::int64_t workers = std::min(group, most_workers);
  const AlgebraKernel kernel(device, "linalg/orthogonalise", table.dtype(), group,
                             {{"WORK_ITEMS_PER_COLUMN", workers}});

  const runtime::Buffer items = own_storage(table)->write_whole(device);
  Array factors = uninitialised(engine_of(table), {columns, spans * unknowns}, table.dtype());
  const runtime::Buffer results = whole_storage(factors)->write_whole(device);
  const std::int64_t steps = columns <= widest_alone ? unknowns : 1;
  for (std::int64_t step = 0; step < unknowns; step += steps) {
    const std::int64_t parts =
        steps == 1 ? divide_up(columns - step, std::max<std::int64_t>(group / workers, 16)) : 1;
    const Arguments arguments{items,          Uint(height), Uint(columns), Uint(share), results,
                              Uint(unknowns), Uint(spans),  Uint(parts),   Uint(step),  Uint(step + steps)};
    kernel.launch(
        spans * parts, arguments,
        (8 + multiply_add_cost(table.dtype())) * static_cast<double>(height * (columns - step) * steps),
        step == 0 ? table.size() * item_bytes(table.dtype()) : 0);
  }
  return factors;
}

Array factor_table(Array table, std::int64_t unknowns, runtime::Device& device) {
  do {
    table = factor_spans(std::move(table), unknowns, device);
  } while (table.shape()[1] > unknowns);
  return table;
}

/// The first rows of R for the columns of a and then those of b.
Array folded_rows(const Array& a, const Array& b) {
  Engine& engine = *engine_of(a);
  const std::int64_t unknowns = a.shape()[1];
  const std::int64_t columns = unknowns + b.shape()[1];
  const std::int64_t band = std::max(engine.plan().chunk_items(a.dtype()) / columns, 2 * unknowns);
  const std::int64_t row_bytes = columns * item_bytes(a.dtype());
  const std::int64_t height = std::min(band, a.shape()[0]);
  check_room(engine, fmt::format("lstsq: a band of {} rows of {} columns", height, columns),
             {height * row_bytes, unknowns * row_bytes});
  if (height > INT32_MAX / columns) refuse("lstsq: {} columns pass the limit of 32767", columns);

  const auto factor_band = [&](const Box& box, runtime::Device& device) {
    const Slice rows{box.first[0], box.first[0] + box.extents[0]};
    return factor_table(concatenate({transpose(a[rows]), transpose(b[rows])}), unknowns, device);
  };
  const auto merge = [&](std::vector<Array> factors, runtime::Device& device) {
    Array stacked = concatenate(std::exchange(factors, {}), 1);
    return factor_table(std::move(stacked), unknowns, device);
  };
  return transpose(fold_boxes_into_array(engine_of(a), {a.shape()[0]}, {band},
                                         {factor_band, merge, std::min<std::int64_t>(band / unknowns, 256)}));
}

/// What the columns of a triangle show.
struct Dependence {
  /// No less than their condition number.
  double condition = 0;
  /// The first that depends on those before it, if any does.
  std::optional<std::int64_t> column{};
  bool is_certain = false;
};

/// `length` is that of the columns that the triangle came from.
Dependence dependence_of(const Array& triangle, const Array& inverse, std::int64_t length) {
  const double noise = noise_share(triangle.dtype()) * std::sqrt(std::min(length, least_share));
  const double bound = condition_bound(triangle, inverse);
  if (bound * noise < 1) return {bound};
  // A matrix with NaN passes all of these, and shows it in the result.
  const Array conditions = column_conditions(triangle, inverse);
  const Array sizes = abs(diagonal_of(triangle));
  std::optional<std::int64_t> column =
      first_holding((sizes <= norm(triangle, {.axis = 0}) * noise) & isfinite(sizes));
  if (!column) column = first_holding(conditions * epsilon_of(triangle.dtype()) >= doubtful_error);
  if (column) return {bound, column, true};
  return {norm(conditions).item<double>(), first_holding(conditions * noise >= 1)};
}

/// `line` says what the triangle's columns were in the user's matrix.
void report(const Dependence& dependence, std::string_view line, Engine& engine) {
  if (!dependence.column) return;
  if (dependence.is_certain) {
    refuse(
        "lstsq: the matrix is singular, to the precision of its type: {0} {1} is 0 or a combination of the "
        "{0}s before it; leave it out",
        line, *dependence.column);
  }
  engine.warn(fmt::format(
      "lstsq: the matrix may be singular, and the result have no right digit: {0} {1} is very nearly a "
      "combination of the {0}s before it",
      line, *dependence.column));
}

Array identity_like(const Array& triangle) {
  return eye(triangle.context(), triangle.shape()[0], {.dtype = triangle.dtype()});
}

struct Fit {
  Array x;
  Array triangle;
  Dependence dependence;
};

Fit fitted(const Array& a, const Array& b) {
  const Slice unknowns{0, a.shape()[1]};
  const Array factor = folded_rows(a, b);
  const Array triangle = factor[{Slice{}, unknowns}];
  const Slice sides{unknowns.stop};
  const Array solutions = substituted(Triangle::upper, triangle,
                                      concatenate({identity_like(triangle), factor[{Slice{}, sides}]}, 1));
  return {solutions[{Slice{}, sides}], triangle,
          dependence_of(triangle, solutions[{Slice{}, unknowns}], a.shape()[0])};
}

/// Each side's residual, relative to the size of its fit's terms.
Array relative_residuals(const Array& a, const Array& b, const Fit& fit) {
  const Array terms = norm(fit.triangle, {.axis = 0})[{Slice{}, NewAxis{}}] * fit.x;
  return norm(matmul(a, fit.x) - b, {.axis = 0}) / norm(terms, {.axis = 0});
}

/// The rows' scales are the weights of a fit, but do not matter if every equation holds.
std::optional<Array> exact_fit(const Array& a, const Array& b) {
  const Array sizes = row_sizes_of(a);
  const Array rows = equilibrated(a, sizes);
  const Array sides = equilibrated(b, sizes);
  const Fit fit = fitted(rows, sides);
  if (fit.dependence.column) return std::nullopt;
  const double noise = noise_share(a.dtype()) * std::sqrt(std::min(a.shape()[0], least_share));
  const bool holds =
      a.shape()[0] == a.shape()[1] || !any(relative_residuals(rows, sides, fit) > noise).item<bool>();
  return holds ? std::optional(fit.x) : std::nullopt;
}

Array best_fit(const Array& a, const Array& b) {
  const Fit fit = fitted(a, b);
  if (fit.dependence.column) {
    if (const std::optional<Array> x = exact_fit(a, b)) return *x;
    report(fit.dependence, "column", *engine_of(a));
    return fit.x;
  }
  // A residual comes into the error with the condition's square. Few are a hundred times their fit's terms.
  const double growth =
      std::pow(fit.dependence.condition, 2) * epsilon_of(a.dtype()) / std::sqrt(a.shape()[0]);
  if (100 * growth >= doubtful_error &&
      any(relative_residuals(a, b, fit) * growth >= doubtful_error).item<bool>()) {
    engine_of(a)->warn(
        fmt::format("lstsq: the matrix is so nearly singular, and the fit so poor, that in {} the result may "
                    "have no right digit",
                    name_of(a.dtype())));
  }
  return fit.x;
}

/// By the seminormal equations, which are stable for the shortest solution. They square the rows' lengths, so
/// those become 1.
Array shortest_solution(const Array& a, const Array& b) {
  const Array norms = norm(a, {.axis = 1, .keepdims = true});
  const Array lengths = where(norms == 0, 1, norms).eval();
  const Array turned = conj(transpose(a / lengths));
  const Array triangle = folded_rows(turned, turned[{Slice{}, Slice{0, 0}}]);
  report(
      dependence_of(triangle, substituted(Triangle::upper, triangle, identity_like(triangle)), a.shape()[1]),
      "row", *engine_of(a));
  return matmul(turned, substituted(Triangle::upper, triangle,
                                    substituted(Triangle::lower, conj(transpose(triangle)), b / lengths)));
}

}  // namespace

Array lstsq(const Array& a, const Array& b) {
  if (a.ndim() != 2 || b.ndim() < 1 || b.ndim() > 2 || a.shape()[0] != b.shape()[0]) {
    refuse("lstsq takes a matrix, and a vector or a matrix with as many rows, not the shapes {} and {}",
           shape_text(a.shape()), shape_text(b.shape()));
  }
  if (b.ndim() == 1) return lstsq(a, b[{Slice{}, NewAxis{}}])[{Slice{}, 0}];
  const DType dtype = solving_type("lstsq", a, b);
  const Shape shape{a.shape()[1], b.shape()[1]};
  if (a.size() == 0 || b.size() == 0) return zeros(a.context(), shape, dtype);
  const std::shared_ptr<Engine>& engine = engine_of(a);
  check_shape("lstsq", shape);
  engine->check_capacity(count_items(shape), dtype);
  return inferred(engine, shape, dtype, [&] {
    // Many right sides go in turns, each with a factorisation of its own.
    const std::int64_t shorter = std::ranges::min(a.shape());
    const std::int64_t turn =
        std::max(shorter, std::min<std::int64_t>(engine->plan().chunk_items(dtype) / (4 * shorter), 4096));
    const auto solve_for = a.shape()[0] >= a.shape()[1] ? best_fit : shortest_solution;
    std::vector<Array> parts;
    for (std::int64_t first = 0; first < shape[1]; first += turn)
      parts.push_back(solve_for(cast(a, dtype), cast(b, dtype)[{Slice{}, Slice{first, first + turn}}]));
    return concatenate(parts, 1);
  });
}

}  // namespace tilecl
