#include <tilecl/array.hpp>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "runtime/base/bulk_copy.hpp"

namespace tilecl {

const Shape& Array::shape() const { return detail::Handles::node(*this)->shape; }

DType Array::dtype() const { return node_->dtype; }

std::int64_t Array::size() const { return detail::count_items(shape()); }

Context Array::context() const { return detail::Handles::context(node_->engine); }

void Array::read(DType dtype, std::span<std::byte> destination) const {
  if (destination.size() != size() * size_of(dtype)) {
    detail::refuse("an array of shape {} has {} items, but the destination holds {}",
                   detail::shape_text(shape()), size(), destination.size() / size_of(dtype));
  }
  const std::size_t item_bytes = size_of(node_->dtype);
  detail::read_items(*this, [&](std::uint64_t at, std::span<const std::byte> piece) {
    if (dtype == node_->dtype) return runtime::bulk_copy(piece, &destination[at]);
    detail::convert(piece.data(), node_->dtype, &destination[at / item_bytes * size_of(dtype)], dtype,
                    piece.size() / item_bytes);
  });
}

}  // namespace tilecl
