#include "host/ops/sparse/csr.hpp"

#include <algorithm>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/group.hpp>
#include <tilecl/order.hpp>
#include <tilecl/reshape.hpp>
#include <tilecl/scan.hpp>
#include <tilecl/select.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/inference.hpp"
#include "host/graph/views.hpp"
#include "host/ops/index/bad_item.hpp"

namespace tilecl {

using namespace detail;

Sparse Csr::make(const Shape& shape, const Array& data, const Array& indices, const Array& indptr) {
  const DType index = std::max({shape[0], shape[1], data.size()}) <= INT32_MAX ? DType::int32 : DType::int64;
  return Sparse(std::make_shared<Csr>(
      Csr{shape, data.eval(), cast(indices, index).eval(), cast(indptr, index).eval()}));
}

const std::vector<Band>& detail::bands_of(const Csr& a, BandSize size) {
  if (const auto known = a.bands.find(size); known != a.bands.end()) return known->second;
  engine_of(a.data)->before_side_effect();
  return a.bands.emplace(size, cut_into_bands(a.shape[0], a.indptr, a.indices, size)).first->second;
}

Sparse Csr::with_data(const Array& values) const { return make(shape, values, indices, indptr); }

Array Csr::row_lengths() const { return indptr[Slice{1}] - indptr[Slice{0, -1}]; }

Array Csr::rows_of_entries() const {
  return repeat(arange(data.context(), shape[0], indices.dtype()), row_lengths());
}

Sparse detail::without_entries(const Context& context, const Shape& shape, DType dtype) {
  return Csr::make(shape, zeros(context, {0}, dtype), zeros(context, {0}, DType::int32),
                   zeros(context, {shape[0] + 1}, DType::int32));
}

void detail::check_sparse_shape(std::string_view function, const Shape& shape) {
  if (shape.size() != 2 || std::min(shape[0], shape[1]) < 0)
    refuse("{}: the shape has to be (rows, columns), not {}", function, shape_text(shape));
  if (std::max(shape[0], shape[1]) > INT64_MAX / 32 ||
      shape[1] > INT64_MAX / std::max<std::int64_t>(shape[0], 1))
    refuse("{}: the shape {} passes the limit of 2**63 positions", function, shape_text(shape));
}

Sparse detail::from_triplets(const Array& values, const Array& rows, const Array& columns,
                             const Shape& shape) {
  const Context context = values.context();
  if (values.size() == 0) return without_entries(context, shape, values.dtype());
  const DType key_type = shape[0] * shape[1] <= UINT32_MAX ? DType::uint32 : DType::int64;
  auto [keys, data] = sort_by_key(cast(rows, key_type) * shape[1] + cast(columns, key_type), values);
  const Array changes = flatnonzero(keys[Slice{1}] != keys[Slice{0, -1}]);
  if (changes.size() + 1 < keys.size()) {
    const Array offsets = concatenate({full(context, {1}, 0), changes + 1, full(context, {1}, keys.size())});
    data = cast(segment_sum(data, offsets), values.dtype());
    keys = keys[offsets[Slice{0, -1}]];
  }
  return Csr::make(shape, data, keys % shape[1],
                   searchsorted(keys, arange(context, shape[0] + 1, key_type) * shape[1]));
}

Sparse detail::take_rows(const Csr& a, const Array& order) {
  const Context context = order.context();
  const Array lengths = cast(a.row_lengths()[order], DType::int64);
  const Array indptr = concatenate({full(context, {1}, 0), cumsum(lengths)});
  const Array shifts = repeat(a.indptr[Slice{0, -1}][order] - indptr[Slice{0, -1}], lengths);
  const Array entries = shifts + arange(context, shifts.size());
  return Csr::make({order.size(), a.shape[1]}, a.data[entries], a.indices[entries], indptr);
}

const Shape& Sparse::shape() const { return content_->shape; }
DType Sparse::dtype() const { return content_->data.dtype(); }
Array Sparse::data() const { return content_->data; }
Array Sparse::indices() const { return content_->indices; }
Array Sparse::indptr() const { return content_->indptr; }

namespace {

void check_indexes(std::string_view what, const Array& indexes, std::int64_t extent) {
  if (kind_of(indexes.dtype()) != Kind::integer && indexes.size() > 0)
    refuse("sparse: the {}s have to be integers, not {}; cast them with int64()", what,
           name_of(indexes.dtype()));
  if (const auto bad = first_holding(cast(indexes, DType::uint64) >= extent))
    refuse("sparse: the {0} {1}, at position {2}, is out of range for {3} {0}s, which count from 0", what,
           item_text(indexes, *bad), *bad, extent);
}

Sparse turned(const Csr& a) {
  const Shape shape{a.shape[1], a.shape[0]};
  if (a.data.size() == 0) return without_entries(a.data.context(), shape, a.data.dtype());
  // Stable sorts by column keep the rows in order. Two of them cost less than one with keys of 64 bits.
  const auto [columns, data] = sort_by_key(a.indices, a.data);
  return Csr::make(shape, data, sort_by_key(a.indices, a.rows_of_entries()).second,
                   searchsorted(columns, arange(data.context(), shape[0] + 1,
                                                shape[0] < INT32_MAX ? columns.dtype() : DType::int64)));
}

}  // namespace

Sparse sparse(const Array& values, const Array& rows, const Array& columns, const Shape& shape) {
  check_sparse_shape("sparse", shape);
  for (const Array* other : {&rows, &columns}) check_engine("sparse", *other, engine_of(values));
  if (rows.ndim() != 1 || columns.shape() != rows.shape() ||
      (values.ndim() > 0 && values.shape() != rows.shape())) {
    refuse(
        "sparse: the values, rows and columns have to be lines of one length, not of the shapes {}, {} and "
        "{}",
        shape_text(values.shape()), shape_text(rows.shape()), shape_text(columns.shape()));
  }
  engine_of(values)->check_capacity(rows.size(), DType::int64);
  check_indexes("row", rows, shape[0]);
  check_indexes("column", columns, shape[1]);
  return inferred_matrix(values.context(), shape, values.dtype(), [&] {
    return from_triplets(broadcast_to("sparse", values, rows.shape()), rows, columns, shape);
  });
}

Array todense(const Sparse& a) {
  const Csr& csr = Csr::of(a);
  return inferred(engine_of(csr.data), csr.shape, a.dtype(), [&] {
    Array dense = zeros(csr.data.context(), csr.shape, a.dtype());
    if (csr.data.size() > 0) dense.assign({csr.rows_of_entries(), csr.indices}, csr.data);
    return dense;
  });
}

Sparse astype(const Sparse& a, DType dtype) {
  return dtype == a.dtype() ? a : Csr::of(a).with_data(astype(a.data(), dtype));
}

Sparse transpose(const Sparse& a) {
  const Csr& csr = Csr::of(a);
  return engine_of(csr.data)->locked([&] {
    if (!csr.transposed) {
      engine_of(csr.data)->before_side_effect();
      csr.transposed = turned(csr);
    }
    return *csr.transposed;
  });
}

Sparse permute(const Sparse& a, const Array& order) {
  check_engine("permute", order, engine_of(a.data()));
  if (order.ndim() != 1 || kind_of(order.dtype()) != Kind::integer)
    refuse("permute: the order has to be a line of integers, not {} with shape {}", name_of(order.dtype()),
           shape_text(order.shape()));
  const Shape shape{order.size(), order.size()};
  check_sparse_shape("permute", shape);
  const auto columns_as_rows = [&](const Sparse& x) { return turned(Csr::of(take_rows(Csr::of(x), order))); };
  return inferred_matrix(order.context(), shape, a.dtype(),
                         [&] { return columns_as_rows(columns_as_rows(a)); });
}

}  // namespace tilecl
