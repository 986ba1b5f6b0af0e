#pragma once

#include <tilecl/array.hpp>

// Views that rearrange axes. The axes are counted from the front, and have to exist.
namespace tilecl::detail {

/// The items in C order, as a line.
Array flattened(const Array& x);
/// The other axes keep their order.
Array moved_axis(const Array& x, std::size_t from, std::size_t to);
/// Puts these axes last, in this order.
Array with_axes_last(const Array& x, const std::vector<std::size_t>& axes);
Array flipped(const Array& x, const std::vector<std::size_t>& axes);
Array sliced(const Array& x, std::size_t axis, const Slice& slice);
/// Adds leading axes of one item, until it has that many.
Array with_leading_axes(const Array& x, std::size_t count);
/// A line that lies along one of that many axes.
Array along_axis(const Array& line, std::size_t axis, std::size_t count);
/// The diagonals of the last two axes, which start `offset` to the right of the corner.
Array diagonal_of(const Array& x, std::int64_t offset = 0);
/// For each position of a matrix of that shape, its column less its row.
Array diagonal_numbers(const Context& context, std::int64_t rows, std::int64_t columns);

}  // namespace tilecl::detail
