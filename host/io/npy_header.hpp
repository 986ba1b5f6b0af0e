#pragma once

#include <string>
#include <string_view>
#include <tilecl/array.hpp>

namespace tilecl::detail {

/// How a file holds its items.
struct ItemFormat {
  DType dtype = DType::boolean;
  bool is_half = false;  ///< float16, which reads as the float32 in `dtype`.
  bool is_big_endian = false;

  std::size_t bytes() const { return is_half ? 2 : size_of(dtype); }
};

struct NpyHeader {
  ItemFormat items;
  bool fortran_order = false;
  Shape shape;
};

/// Parses the Python dictionary that describes a .npy file. Errors begin with `name`.
NpyHeader parse_npy_header(std::string_view text, const std::string& name);

/// All the bytes that precede the items in a .npy file.
std::string npy_prefix(DType dtype, const Shape& shape);

}  // namespace tilecl::detail
