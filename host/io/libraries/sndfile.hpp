#pragma once

#include <sndfile.h>

#include "host/io/libraries/stand_ins.hpp"

// clang-format off
#define TILECL_EACH_SNDFILE_SYMBOL(APPLY, S) \
  APPLY(S, sf_close) APPLY(S, sf_command) APPLY(S, sf_error) APPLY(S, sf_get_chunk_data) \
  APPLY(S, sf_get_chunk_iterator) APPLY(S, sf_get_chunk_size) APPLY(S, sf_open_virtual) \
  APPLY(S, sf_read_double) APPLY(S, sf_read_float) APPLY(S, sf_read_int) APPLY(S, sf_read_short) \
  APPLY(S, sf_strerror) APPLY(S, sf_write_raw)
// clang-format on

namespace tilecl::detail {
TILECL_LIBRARY(SndfileSymbols, "sndfile", "the library for WAV and FLAC recordings",
               TILECL_EACH_SNDFILE_SYMBOL)
}  // namespace tilecl::detail
