#pragma once

#include "host/io/records.hpp"

namespace tilecl::detail {

struct NpyHeader {
  Items items;              ///< Without their bytes.
  std::uint64_t start = 0;  ///< Of those.
  std::uint64_t stored_bytes = 0;
  std::optional<RecordPart> field{};
  bool has_long_doubles = false;

  /// The items, given all the bytes from `start` on.
  Items over(std::shared_ptr<const runtime::Store> stored) const;
};

/// Reads a .npy file of `size` bytes up to its items, from the front and without a gap.
NpyHeader read_npy_header(const std::string& name, std::uint64_t size, const runtime::Fill& read,
                          const LoadOptions& options = {});

/// All the bytes that precede the items in a .npy file. `type` is NumPy's word, such as "<f4".
std::string npy_prefix(std::string_view type, const Shape& shape);
std::string npy_prefix(DType dtype, const Shape& shape);

}  // namespace tilecl::detail
