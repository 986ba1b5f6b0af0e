#pragma once

#include <tilecl/array.hpp>

namespace tilecl::detail {

/// The values at which the mask holds, as a line in C order. The two are broadcast together.
Array compacted(const Array& values, const Array& mask);

/// A position in C order, as its index along each axis.
std::string position_text(const Shape& shape, std::int64_t position);

/// Starts looking for the first item that holds. Its one item is that position, or the array's size.
Array first_true(const Array& condition);

/// The item at a position in C order, as Python writes it.
std::string item_text(const Array& x, std::int64_t position);

}  // namespace tilecl::detail
