#pragma once

#include "host/driver/fold.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {

/// The driver's row pass, for a fold of short rows whose later stages and targets read the rows' results. A
/// tile holds whole rows, so tiles are independent. Call it under the engine's lock.
void fold_rows(Engine& engine, const Fold& fold, std::span<const std::shared_ptr<Storage>> results);

}  // namespace tilecl::detail
