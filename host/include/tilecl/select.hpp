#pragma once

#include <tilecl/array.hpp>

// These wait for the device, since a size or an error depends on the data. So does an index that holds an
// array.
namespace tilecl {

/// The positions, in C order, of the items that are not 0.
TILECL_API Array flatnonzero(const Array& x);
/// Without an axis, x is taken as a line.
TILECL_API Array take_along_axis(const Array& x, const Array& indexes, std::optional<int> axis = -1);
/// `counts` is one number, or one for each position along the axis.
TILECL_API Array repeat(const Array& x, const Operand& counts, std::optional<int> axis = {});

}  // namespace tilecl
