#pragma once

#include <zlib.h>

#include "host/io/libraries/stand_ins.hpp"

// clang-format off
#define TILECL_EACH_ZLIB_SYMBOL(APPLY, S) \
  APPLY(S, inflate) APPLY(S, inflateEnd) APPLY(S, inflateInit2_) APPLY(S, inflateReset)
// clang-format on

namespace tilecl::detail {
// NOLINTNEXTLINE(readability-identifier-naming): the names are the library's.
TILECL_LIBRARY(ZlibSymbols, "zlib", "the library for gzipped tables", TILECL_EACH_ZLIB_SYMBOL)
}  // namespace tilecl::detail
