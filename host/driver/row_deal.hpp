#pragma once

#include <span>

#include "host/driver/fold.hpp"
#include "host/driver/tile_turns.hpp"

namespace tilecl::detail {

/// As TileTurns::deal(), for a fold over its last axes. Each row stays with one rank, so no states travel.
/// The ranks then expect the results to be written accordingly. There is no answer for other axes, or for
/// rows that are long beside a chunk.
std::optional<Ownership> deal_rows(const Engine& engine, const TileTurns& turns, const Tiler& tiler,
                                   const Fold& fold, std::span<const std::shared_ptr<Storage>> results);

}  // namespace tilecl::detail
