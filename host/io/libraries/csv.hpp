#pragma once

#include <csv.h>

#include "host/io/libraries/stand_ins.hpp"

// clang-format off
#define TILECL_EACH_CSV_SYMBOL(APPLY, S) \
  APPLY(S, csv_free) APPLY(S, csv_init) APPLY(S, csv_parse) APPLY(S, csv_set_blk_size) \
  APPLY(S, csv_set_delim) APPLY(S, csv_write)
// clang-format on

namespace tilecl::detail {
TILECL_LIBRARY(CsvSymbols, "csv", "the library for tables", TILECL_EACH_CSV_SYMBOL)
}
