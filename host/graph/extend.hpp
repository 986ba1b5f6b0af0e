#pragma once

#include <optional>

#include "host/core/extension.hpp"
#include "host/graph/node.hpp"

namespace tilecl::detail {

/// Whether a tile has room for as many such arrays as a kernel has inputs.
bool may_lease_whole(const Engine& engine, std::int64_t items, DType dtype);
bool is_roll(const Extension& extension);

/// x with borders, as a way of loading it, for which x is stored if it is lazy. The caller sets the border,
/// the fill, and each axis's `size` and `before`. There is nothing if the array has to be copied instead: a
/// tile leases all of x, so that has to be small for the device.
std::optional<Array> extended(const Array& x, Extension extension);

/// What `copy` gives, which is x with wrapped margins in that shape. Later calls for x share it, for as long
/// as something else keeps it.
Array shared_wrapped_copy(const Array& x, const Shape& shape, const std::function<Array()>& copy);

}  // namespace tilecl::detail
