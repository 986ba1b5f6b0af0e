#pragma once

// The library's header takes FILE and size_t for granted.
#include <cstdio>

#include <jpeglib.h>

#include "host/io/libraries/stand_ins.hpp"

// clang-format off
#define TILECL_EACH_JPEG_SYMBOL(APPLY, S) \
  APPLY(S, jpeg_CreateDecompress) APPLY(S, jpeg_destroy_decompress) APPLY(S, jpeg_finish_decompress) \
  APPLY(S, jpeg_read_header) APPLY(S, jpeg_read_scanlines) APPLY(S, jpeg_resync_to_restart) \
  APPLY(S, jpeg_start_decompress) APPLY(S, jpeg_std_error)
// clang-format on

namespace tilecl::detail {
// NOLINTNEXTLINE(readability-identifier-naming): the names are the library's.
TILECL_LIBRARY(JpegSymbols, "jpeg", "the library for JPEG images", TILECL_EACH_JPEG_SYMBOL)
}  // namespace tilecl::detail
