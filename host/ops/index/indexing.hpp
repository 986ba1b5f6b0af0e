#pragma once

#include <tilecl/array.hpp>

namespace tilecl::detail {

/// The positions start, start + step, ... of a slice. The step is 0 if there is at most one.
struct SliceRange {
  std::int64_t start = 0;
  std::int64_t step = 0;
  std::int64_t count = 0;
};

SliceRange resolve(const Slice& slice, std::int64_t extent);

/// The value in the target's type, or an error if NumPy would not assign it.
Array items_to_assign(const Array& target, const Operand& value);
/// As in NumPy, spare leading axes of extent 1 do not stand in the way of an assignment.
Array without_spare_axes(Array values, std::size_t ndim);

bool holds_arrays(const std::vector<Index>& index);
Array indexed_by_arrays(const Array& x, const std::vector<Index>& index);
/// The values have x's type.
void assign_by_arrays(Array& x, const std::vector<Index>& index, const Array& values);

/// The index that applies `index` to one axis and leaves the others whole.
std::vector<Index> along(std::size_t axis, const Index& index);

}  // namespace tilecl::detail
