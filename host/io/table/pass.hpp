#pragma once

#include "host/array/engine.hpp"
#include "host/io/table/piece_parser.hpp"

namespace tilecl::detail::table {

struct Table {
  std::shared_ptr<const runtime::Store> items{};  ///< None for a dry engine.
  std::int64_t rows = 0;
  std::vector<Tally> tallies{};
  Finding last_row{};
  Finding hash_row{};
};

/// Parses all the rows, on several threads. Call it under the engine's lock.
Table read_rows(const InputFile& file, const std::string& encoding, const Request& request, Engine& engine,
                Dictionary* labels);

}  // namespace tilecl::detail::table
