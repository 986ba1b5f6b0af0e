#pragma once

#include <tiffio.h>

#include "host/io/libraries/stand_ins.hpp"

// clang-format off
#define TILECL_EACH_TIFF_SYMBOL(APPLY, S) \
  APPLY(S, TIFFCleanup) APPLY(S, TIFFClientOpenExt) APPLY(S, TIFFComputeStrip) APPLY(S, TIFFComputeTile) \
  APPLY(S, TIFFCurrentDirOffset) APPLY(S, TIFFGetField) APPLY(S, TIFFGetFieldDefaulted) \
  APPLY(S, TIFFGetStrileByteCount) APPLY(S, TIFFGetStrileOffset) APPLY(S, TIFFIsBigEndian) \
  APPLY(S, TIFFIsCODECConfigured) APPLY(S, TIFFIsTiled) APPLY(S, TIFFLastDirectory) \
  APPLY(S, TIFFNumberOfStrips) APPLY(S, TIFFNumberOfTiles) APPLY(S, TIFFOpenOptionsAlloc) \
  APPLY(S, TIFFOpenOptionsFree) APPLY(S, TIFFOpenOptionsSetErrorHandlerExtR) \
  APPLY(S, TIFFOpenOptionsSetMaxSingleMemAlloc) APPLY(S, TIFFOpenOptionsSetWarningHandlerExtR) \
  APPLY(S, TIFFReadDirectory) APPLY(S, TIFFReadEncodedStrip) APPLY(S, TIFFReadEncodedTile) \
  APPLY(S, TIFFSetField) APPLY(S, TIFFSetSubDirectory) APPLY(S, TIFFWriteDirectory) \
  APPLY(S, TIFFWriteScanline)
// clang-format on

namespace tilecl::detail {
// NOLINTNEXTLINE(readability-identifier-naming): the names are the library's.
TILECL_LIBRARY(TiffSymbols, "tiff", "the library for TIFF images", TILECL_EACH_TIFF_SYMBOL)
}  // namespace tilecl::detail
