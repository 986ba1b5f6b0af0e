#pragma once

#include <png.h>

#include "host/io/libraries/stand_ins.hpp"

// clang-format off
#define TILECL_EACH_PNG_SYMBOL(APPLY, S) \
  APPLY(S, png_create_info_struct) APPLY(S, png_create_read_struct) APPLY(S, png_create_write_struct) \
  APPLY(S, png_destroy_read_struct) APPLY(S, png_destroy_write_struct) APPLY(S, png_get_bit_depth) \
  APPLY(S, png_get_channels) APPLY(S, png_get_color_type) APPLY(S, png_get_error_ptr) \
  APPLY(S, png_get_image_height) APPLY(S, png_get_image_width) APPLY(S, png_get_io_ptr) \
  APPLY(S, png_get_rowbytes) APPLY(S, png_read_end) APPLY(S, png_read_info) APPLY(S, png_read_row) \
  APPLY(S, png_read_update_info) APPLY(S, png_set_IHDR) APPLY(S, png_set_expand_gray_1_2_4_to_8) \
  APPLY(S, png_set_interlace_handling) APPLY(S, png_set_palette_to_rgb) APPLY(S, png_set_read_fn) \
  APPLY(S, png_set_swap) APPLY(S, png_set_user_limits) APPLY(S, png_set_write_fn) APPLY(S, png_write_end) \
  APPLY(S, png_write_info) APPLY(S, png_write_row)
// clang-format on

namespace tilecl::detail {
// NOLINTNEXTLINE(readability-identifier-naming): the names are the library's.
TILECL_LIBRARY(PngSymbols, "png", "the library for PNG images", TILECL_EACH_PNG_SYMBOL)
}  // namespace tilecl::detail
