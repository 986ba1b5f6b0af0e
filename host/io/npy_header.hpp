#pragma once

#include "host/io/items.hpp"

namespace tilecl::detail {

struct NpyHeader {
  Items items;              ///< Without their bytes.
  std::uint64_t start = 0;  ///< Of those.
};

/// Reads a .npy file of `size` bytes up to its items, from the front and without a gap.
NpyHeader read_npy_header(const std::string& name, std::uint64_t size, const runtime::Fill& read);

/// All the bytes that precede the items in a .npy file.
std::string npy_prefix(DType dtype, const Shape& shape);

}  // namespace tilecl::detail
