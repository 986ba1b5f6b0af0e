#include "host/ops/linalg/tridiagonal.hpp"

#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/order.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/reshape.hpp>
#include <tilecl/select.hpp>

#include "host/codegen/group_size.hpp"
#include "host/graph/evaluate.hpp"
#include "host/ops/linalg/algebra_kernel.hpp"
#include "host/ops/linalg/condition.hpp"
#include "host/ops/linalg/stacks.hpp"
#include "host/ops/linalg/tuning.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {
namespace {

runtime::Buffer leased(const Array& x, runtime::Device& device) {
  return whole_storage(x)->read_whole(device);
}

std::int64_t warp_sized_group(const runtime::Device& device) {
  return group_size(device, std::min<std::int64_t>(device.tuning()[tunables::product_group], 32));
}

/// For each matrix.
std::int64_t jacobi_local_bytes(std::int64_t side, DType dtype) {
  return 2 * side * (side + 1) * item_bytes(dtype);
}

/// The eigensystems of neighbouring pairs of blocks, from those of the blocks and the coupling within each
/// pair. The vectors may lack all rows but the first and the last.
Eigensystem merged_pairs(const Eigensystem& blocks, const Array& couplings, runtime::Device& device) {
  constexpr std::int64_t lines_of_problem = 8;
  const std::shared_ptr<Engine>& engine = engine_of(couplings);
  const DType dtype = couplings.dtype();
  const std::int64_t count = couplings.size();
  const std::int64_t half = blocks.values.shape()[1];
  const std::int64_t size = 2 * half;
  const Array halves = reshape(blocks.values, {count, size}).eval();
  const Array order = argsort(halves).eval();
  const Array ends =
      stack({blocks.vectors[{Slice{0, std::nullopt, 2}, -1}], blocks.vectors[{Slice{1, std::nullopt, 2}, 0}]},
            1)
          .eval();
  const Array values = uninitialised(engine, {count, size}, dtype);
  const Array mixes = uninitialised(engine, {2 * count, half, size}, dtype);
  for (const Array* x : {&halves, &order, &ends, &couplings}) whole_storage(*x);
  {
    const auto kernel = [&](std::string_view name) {
      return AlgebraKernel(device, name, dtype, warp_sized_group(device));
    };
    const runtime::Buffer lines = device.allocate(count * lines_of_problem * size * item_bytes(dtype));
    const runtime::Buffer new_values = whole_storage(values)->write_whole(device);
    const Arguments problems{Uint(count), Uint(size), lines};
    const double divisions = 16 * multiply_add_cost(dtype) * static_cast<double>(count * size * size);
    kernel("linalg/merge/deflate")
        .launch_each(count,
                     problems + Arguments{leased(order, device), leased(halves, device), leased(ends, device),
                                          leased(couplings, device), new_values},
                     divisions);
    kernel("linalg/merge/find_roots").launch(count * size, {Uint(size), lines, new_values}, 64 * divisions);
    kernel("linalg/merge/mend_weights").launch_each(count * size, problems, divisions);
    kernel("linalg/merge/merged_vectors")
        .launch_each(count * size,
                     problems + Arguments{leased(order, device), whole_storage(mixes)->write_whole(device)},
                     2 * divisions);
  }
  return {values, reshape(matmul(blocks.vectors, mixes), {count, -1, size})};
}

/// The blocks of that side along the diagonal, less the terms of rank one that join them.
Array torn_blocks(const Array& diagonals, const Array& couplings, std::int64_t side) {
  const Context context = diagonals.context();
  const auto in_blocks = [&](const Array& lines) { return reshape(lines, {-1, side, 1}); };
  const Array after = in_blocks(couplings);
  const Array before = in_blocks(roll(couplings, {1}, 1).eval());
  const Array rows = arange(context, side)[{Slice{}, NewAxis{}}];
  const Array torn =
      in_blocks(diagonals) - where(rows == 0, abs(before), 0) - where(rows == side - 1, abs(after), 0);
  const Array numbers = diagonal_numbers(context, side, side);
  return where(numbers == 0, torn, where(numbers == 1, after, where(numbers == -1, before, 0)));
}

}  // namespace

std::int64_t largest_jacobi_side(const runtime::Device& device, DType dtype) {
  std::int64_t side =
      std::min<std::int64_t>(device.tuning()[tunables::jacobi_row_bytes] / item_bytes(dtype), 32) / 4 * 4;
  while (side > 4 && std::cmp_greater(jacobi_local_bytes(side, dtype), device.limits().local)) side -= 4;
  return side;
}

Eigensystem jacobi_eigensystem(const Array& matrices, runtime::Device& device) {
  const std::int64_t count = matrices.shape()[0];
  const std::int64_t side = matrices.shape()[1];
  const std::int64_t room = round_up(side, 4);
  const DType dtype = matrices.dtype();
  whole_storage(matrices);
  const Array values = uninitialised(engine_of(matrices), {count, side}, real_part(dtype));
  Array vectors = uninitialised(engine_of(matrices), matrices.shape(), dtype);
  const std::int64_t group = warp_sized_group(device);
  const std::int64_t together =
      std::max<std::int64_t>(std::min(2 * group / room, static_cast<std::int64_t>(device.limits().local) /
                                                            jacobi_local_bytes(room, dtype)),
                             1);
  AlgebraKernel(device, "linalg/jacobi", dtype, group, {{"SIDE", room}, {"MATRIX_COUNT", together}})
      .launch(divide_up(count, together),
              Arguments{Uint(count), Uint(side)} + readable(matrices, device).arguments() +
                  Arguments{whole_storage(values)->write_whole(device)} +
                  writable(vectors, device).arguments(),
              200 * multiply_add_cost(dtype) * static_cast<double>(matrices.size() * side));
  return {values, vectors};
}

std::int64_t padded_side_bound(std::int64_t side) { return side + side / 8 + 8; }

Eigensystem tridiagonal_eigensystem(const Array& diagonals, const Array& couplings, bool wants_vectors,
                                    runtime::Device& device) {
  const std::int64_t count = diagonals.shape()[0];
  const std::int64_t side = diagonals.shape()[1];
  const std::int64_t blocks = power_above(
      divide_up(side, std::min<std::int64_t>(largest_jacobi_side(device, diagonals.dtype()), 16)));
  const std::int64_t leaf = divide_up(side, blocks);
  // No eigenvalue reaches 2 after the scaling. So those of the padding, which is not coupled, come last.
  const Array sizes = max(abs(diagonals) + 2 * abs(couplings), {1, true}).eval();
  const std::vector<PadWidth> padding{{}, {0, blocks * leaf - side}};
  const Array links = pad(equilibrated(couplings, sizes), padding).eval();
  Eigensystem system = jacobi_eigensystem(
      torn_blocks(pad(equilibrated(diagonals, sizes), padding, {.value = 4}).eval(), links, leaf), device);
  for (std::int64_t half = leaf; system.values.shape()[0] > count; half *= 2) {
    if (!wants_vectors)
      system.vectors = sliced(system.vectors, 1, {0, std::nullopt, system.vectors.shape()[1] - 1}).eval();
    system = merged_pairs(system, reshape(links, {-1, 2 * half})[{Slice{}, half - 1}].eval(), device);
  }
  const Array order = sliced(argsort(system.values).eval(), 1, {0, side});
  return {rescaled(take_along_axis(system.values, order), sizes),
          wants_vectors ? take_along_axis(sliced(system.vectors, 1, {0, side}), order[{Slice{}, NewAxis{}}])
                        : system.vectors};
}

}  // namespace tilecl::detail
