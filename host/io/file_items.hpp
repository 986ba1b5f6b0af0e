#pragma once

#include <optional>
#include <tilecl/array.hpp>

#include "host/io/npy_header.hpp"
#include "runtime/file.hpp"

namespace tilecl::detail {

/// The items that a file holds from `start` on, in C order, read and converted on demand.
/// A file that is too short for the shape is refused.
Array file_items(const Context& context, runtime::File file, std::uint64_t start, const ItemFormat& format,
                 const Shape& shape, std::optional<DType> dtype);

}  // namespace tilecl::detail
