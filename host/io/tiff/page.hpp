#pragma once

#include <optional>
#include <tilecl/array.hpp>

#include "host/io/tiff/handle.hpp"

namespace tilecl::detail::tiff {

/// How one page lies in its file. A block is a strip or a tile, and a band the rows that one block spans.
struct Page {
  std::uint64_t directory = 0;
  std::uint64_t height = 0;
  std::uint64_t width = 0;
  std::uint64_t channels = 1;
  std::uint64_t band_rows = 0;
  std::uint64_t block_width = 0;
  unsigned bits = 0;  ///< Of a stored sample.
  DType dtype = DType::uint8;
  bool is_tiled = false;
  bool is_planar = false;
  bool has_complex_integers = false;
  /// Where its items start, if they lie in one run as they are wanted.
  std::optional<std::uint64_t> plain_start{};

  Shape shape() const;
  std::uint64_t row_bytes() const { return width * channels * size_of(dtype); }
  std::uint64_t block_channels() const { return is_planar ? 1 : channels; }
  std::uint64_t block_row_bytes() const { return (block_width * block_channels() * bits + 7) / 8; }
};

/// The handle's current page. It refuses one that cannot be decoded, or that the file cannot hold.
Page current_page(Handle& handle, const InputFile& file);

/// Makes it the handle's current page.
void turn_to(Handle& handle, const Page& page);

/// Fills `rows` with the current page's band that starts at `first_row`.
void decode_band(Handle& handle, const Page& page, std::uint64_t first_row, std::span<std::byte> rows);

}  // namespace tilecl::detail::tiff
