#pragma once

#include <zip.h>

#include "host/io/libraries/stand_ins.hpp"

// clang-format off
#define TILECL_EACH_ZIP_SYMBOL(APPLY, S) \
  APPLY(S, zip_close) APPLY(S, zip_discard) APPLY(S, zip_fclose) APPLY(S, zip_fdopen) \
  APPLY(S, zip_file_add) APPLY(S, zip_file_strerror) APPLY(S, zip_fopen) APPLY(S, zip_fread) \
  APPLY(S, zip_get_name) APPLY(S, zip_get_num_entries) APPLY(S, zip_open_from_source) \
  APPLY(S, zip_set_file_compression) APPLY(S, zip_source_free) APPLY(S, zip_source_function_create) \
  APPLY(S, zip_stat) APPLY(S, zip_strerror)
// clang-format on

namespace tilecl::detail {
TILECL_LIBRARY(ZipSymbols, "zip", "the library for .npz files", TILECL_EACH_ZIP_SYMBOL)
}  // namespace tilecl::detail
