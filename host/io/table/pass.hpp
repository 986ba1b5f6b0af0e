#pragma once

#include "host/engine/engine.hpp"
#include "host/io/table/piece_parser.hpp"

namespace tilecl::detail::table {

struct Table : Findings {
  using Findings::Findings;

  std::shared_ptr<const runtime::Store> items{};  ///< None for a dry engine.
};

/// Parses all the rows, on several threads. Call it under the engine's lock.
Table read_rows(const InputFile& file, const std::string& encoding, const Request& request, Engine& engine,
                Dictionary* labels);

}  // namespace tilecl::detail::table
