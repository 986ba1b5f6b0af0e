#pragma once

#include <tilecl/array.hpp>

#include "host/core/function.hpp"

// Element-wise work on how items are stored.
namespace tilecl::detail {

/// Each item's bits, as the unsigned type of its size. It takes no complex numbers.
Array bits_of(const Array& x);
/// The inverse of bits_of().
Array from_bits(const Array& bits, DType dtype);
/// nextafter for two arrays of one half type.
Array next_half(const Array& from, const Array& towards);
/// From two arrays of floats. Unlike `a + 1j * b`, it keeps infinities and the signs of zeros.
Array complex_from(const Array& real_parts, const Array& imaginary_parts);
/// NumPy's `x.view(dtype)`: the same bytes as items of another type, along the last axis.
Array reinterpreted(const Array& x, DType dtype);

/// Those that these use, which are in no table.
std::vector<const Function*> functions_on_bits();

}  // namespace tilecl::detail
