#include "host/ops/linalg/small_systems.hpp"

#include <tilecl/reduce.hpp>

#include "host/codegen/group_size.hpp"
#include "host/driver/tuning.hpp"
#include "host/graph/evaluate.hpp"
#include "host/ops/linalg/algebra_kernel.hpp"
#include "host/ops/linalg/condition.hpp"
#include "host/ops/linalg/stacks.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

constexpr std::int64_t largest_small_side = 8;

void launch_for_each(runtime::Device& device, std::string_view name, const Matrix& matrix, bool inverts,
                     const Arguments& arguments) {
  // Few work-items of so many registers fit a compute unit.
  constexpr std::int64_t largest_group = 64;
  const std::int64_t side = matrix.rows;
  const std::int64_t group =
      group_size(device, std::min(device.tuning()[tunables::map_group], largest_group));
  AlgebraKernel(device, name, matrix.dtype, group, {{"SIDE", side}, {"INVERTS", inverts ? 1 : 0}})
      .launch(divide_up(matrix.count, group), Arguments{Uint(matrix.count)} + arguments,
              8 * multiply_add_cost(matrix.dtype) * static_cast<double>(matrix.count * side * side * side),
              matrix.count * side * side * item_bytes(matrix.dtype));
}

}  // namespace

std::optional<Array> solve_small_systems(const Array& matrices, const Array& sides, bool inverts,
                                         runtime::Device& device) {
  constexpr std::int64_t most_columns = 32;
  const DType dtype = matrices.dtype();
  const std::int64_t columns = sides.shape()[2];
  if (matrices.shape()[1] > largest_small_side || columns > most_columns || kind_of(dtype) == Kind::complex)
    return std::nullopt;
  // Nothing is leased while they are computed.
  const Array given = inverts ? matrices : sides;
  whole_storage(matrices);
  whole_storage(given);
  Array solutions = uninitialised(engine_of(sides), sides.shape(), dtype);
  const Array errors = uninitialised(engine_of(sides), {sides.shape()[0]}, dtype);
  {
    const Matrix matrix = readable(matrices, device);
    launch_for_each(device, "linalg/solve_small", matrix, inverts,
                    Arguments{Uint(columns)} + matrix.arguments() + readable(given, device).arguments() +
                        writable(solutions, device).arguments() +
                        Arguments{whole_storage(errors)->write_whole(device)});
  }
  // The general solver has an estimate of its own, and judges whatever comes near its bound.
  const double bound = doubtful_error / 16 / epsilon_of(dtype);
  return max(errors).item<double>() < bound * bound ? std::optional(solutions) : std::nullopt;
}

bool factor_small_cholesky(runtime::Device& device, const Matrix& matrix) {
  if (matrix.rows > largest_small_side || matrix.count == 1) return false;
  launch_for_each(device, "linalg/factor_small", matrix, false, matrix.arguments());
  return true;
}

}  // namespace tilecl::detail
