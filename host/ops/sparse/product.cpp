#include <algorithm>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/reshape.hpp>

#include "host/codegen/vendor_paths.hpp"
#include "host/core/shape.hpp"
#include "host/driver/agreement.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/inference.hpp"
#include "host/graph/views.hpp"
#include "host/ops/group/segments.hpp"
#include "host/ops/linalg/algebra_kernel.hpp"
#include "host/ops/reduce/reducers.hpp"
#include "host/ops/sparse/csr.hpp"
#include "host/ops/sparse/tuning.hpp"
#include "host/passes/box_pass.hpp"
#include "host/passes/window_pass.hpp"
#include "host/storage/storage.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl {
namespace {

using namespace detail;

/// A band of the matrix meets one window of x's rows at a time, and only those windows that it reaches.
class SparseProduct {
 public:
  /// x has two axes, and the type in which the sums are made.
  SparseProduct(const Csr& a, const Array& x)
      : engine_(engine_of(x)), a_(a), x_(x.eval()), reducer_(make_reducer("sum", x.dtype())) {
    constexpr std::int64_t few_columns = 8;
    const std::int64_t room = engine_->plan().chunk_items(size_of(x.dtype()) > 8 ? x.dtype() : DType::int64);
    columns_ =
        std::min({x.shape()[1], std::max(room / std::ranges::max(a.shape), few_columns), room / few_columns});
    window_ = room / columns_;
    // The rows of a band's result, and its spans' open sums, have to fit too.
    const std::int64_t steps = a.shape[0] <= window_ ? room : window_;
    const std::int64_t share = std::min(std::max(wanted_share(), divide_up(steps, window_)), steps / 2);
    size_ = {share, (steps - 1) / share};
  }

  Array run() const {
    const Shape shape{a_.shape[0], x_.shape()[1]};
    const std::vector<Band>& bands = bands_of(a_, size_);
    return from_boxes(engine_, shape, x_.dtype(), [&](const PutBox& put) {
      Carry shared_row(engine_);
      for_each_box(
          *engine_, {shape[1], std::ssize(bands)}, {columns_, 1},
          [&](const Box& box, runtime::Device& device) {
            const Band& band = bands[box.first[1]];
            Array sums =
                of_band(band, part_of(x_, {{0, box.first[0]}, {x_.shape()[0], box.extents[0]}}), device);
            const bool is_last = &band == &bands.back();
            if (box.first[1] > 0) sums.assign({0}, sums[0] + shared_row.take());
            if (!is_last) shared_row.give(sums[-1]);
            const Shape finished{band.rows - (is_last ? 0 : 1), box.extents[0]};
            if (finished[0] > 0)
              put({{band.first_row, box.first[0]}, finished}, part_of(sums, {{0, 0}, finished}));
          },
          &shared_row);
    });
  }

 private:
  static bool stages(const runtime::Device& device, std::int64_t columns) {
    return columns == 1 && group_of(device) > 1;
  }
  static std::int64_t group_of(const runtime::Device& device) {
    return group_size(device, device.tuning()[tunables::sparse_group], 64);
  }

  /// One for all the devices, whose groups have to hold it in half their local memory.
  std::int64_t wanted_share() const {
    constexpr std::int64_t fewest = 64;
    return power_below(least_on_devices(*engine_, [&](const runtime::Device& device) {
      const std::int64_t tuned = device.tuning()[tunables::sparse_share];
      const auto fitting = static_cast<std::int64_t>(device.limits().local / 2 / size_of(x_.dtype()));
      return stages(device, columns_) ? std::min(tuned, fitting) : std::max(tuned / group_of(device), fewest);
    }));
  }

  Array of_band(const Band& band, const Array& x, runtime::Device& device) const {
    const std::int64_t columns = x.shape()[1];
    if (band.entries == 0) return zeros(x.context(), {band.rows, columns}, x.dtype());
    const Array data = cast(part_of(a_.data, {{band.first_entry}, {band.entries}}), x.dtype()).eval();
    Array sums = uninitialised(engine_, {band.rows, columns}, x.dtype());
    const std::int64_t spans = band.open_rows.size();
    const OpenSpans open{spans,
                         band.rows,
                         columns,
                         whole_storage(sums)->write_whole(device),
                         device.allocate(spans * columns * size_of(x.dtype())),
                         whole_storage(band.open_rows)->read_whole(device)};
    Arguments matrix;
    for (const Array& line : {data, part_of(a_.indices, {{band.first_entry}, {band.entries}}),
                              part_of(a_.indptr, {{band.first_row}, {band.rows + 1}})}) {
      const Binding binding = fetch_view(line, device);
      matrix.add(binding.buffer);
      matrix.add(Uint(binding.layout.offset));
    }
    matrix =
        matrix + Arguments{Long(band.first_entry), Uint(band.entries), Uint(band.rows), Uint(size_.share),
                           open.segments,          open.results,       open.states};

    bool adds = false;
    for_each_window_of_rows(
        x, window_, {band.first_column, band.end_column}, device, [&](Window rows, const Binding& items) {
          launch(device, band, columns,
                 matrix + Arguments{items.buffer, Uint(items.layout.offset), Uint(items.layout.strides[0]),
                                    Uint(rows.size), Uint(columns), Uint(spans), Long(rows.first),
                                    Uint(std::exchange(adds, true))});
          close_segments(device, reducer_, x.dtype(), open);
        });
    return sums;
  }

  void launch(runtime::Device& device, const Band& band, std::int64_t columns,
              const Arguments& arguments) const {
    const std::int64_t group = group_of(device);
    const std::int64_t spans = band.open_rows.size();
    const std::int64_t bytes = item_bytes(x_.dtype());
    const std::int64_t index_bytes = item_bytes(a_.indices.dtype());
    const bool is_staged = stages(device, columns_);
    // A work-item that is alone takes several columns, for a CPU's vectors.
    const std::int64_t ways = group == 1 ? std::min(power_above(columns), 128 / bytes) : 1;
    const AlgebraKernel kernel(
        device, is_staged ? "sparse/sparse_vector" : "sparse/sparse_columns", x_.dtype(), group,
        {{"INDEX_BYTES", index_bytes}, is_staged ? Define{"SHARE", size_.share} : Define{"WAYS", ways}});
    kernel.launch(
        is_staged ? spans : divide_up(spans * divide_up(columns, ways), group), arguments,
        (16 + multiply_add_cost(x_.dtype())) * static_cast<double>((band.entries + band.rows) * columns),
        band.entries * (bytes + index_bytes) + band.rows * (index_bytes + 2 * columns * bytes));
  }

  std::shared_ptr<Engine> engine_;
  const Csr& a_;
  Array x_;
  Reducer reducer_;
  std::int64_t columns_ = 0;  ///< Of x at once.
  std::int64_t window_ = 0;
  BandSize size_{};
};

void check_operand(const Sparse& a, const Array& x, bool is_left) {
  check_engine("matmul", x, engine_of(a.data()));
  if (x.ndim() < 1 || x.ndim() > 2)
    refuse("matmul: a sparse matrix takes a vector or a matrix, not the shape {}", shape_text(x.shape()));
  const Shape& left = is_left ? x.shape() : a.shape();
  const Shape& right = is_left ? a.shape() : x.shape();
  if (left.back() != right[0]) {
    refuse("matmul: the shapes {} and {} do not fit: the first has {} columns, and the second {} rows",
           shape_text(left), shape_text(right), left.back(), right[0]);
  }
}

}  // namespace

Array matmul(const Sparse& a, const Array& x) {
  check_operand(a, x, false);
  const std::shared_ptr<Engine>& engine = engine_of(x);
  const DType dtype = engine->precision().by_default(promote(a.dtype(), x.dtype()));
  Shape shape = x.shape();
  shape[0] = a.shape()[0];
  check_shape("matmul", shape);
  return inferred(engine, shape, dtype, [&] {
    if (a.data().size() == 0) return zeros(x.context(), shape, dtype);
    // Narrower integers wrap to the same bits.
    const Array columns =
        reshape(cast(x, is_inexact(dtype) ? widened_half(dtype) : DType::uint64), {x.shape()[0], -1});
    return cast(reshape(SparseProduct(Csr::of(a), columns).run(), shape), dtype);
  });
}

Array matmul(const Array& x, const Sparse& a) {
  check_operand(a, x, true);
  return transpose(matmul(transpose(a), transpose(x)));
}

}  // namespace tilecl
