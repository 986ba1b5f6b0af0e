#pragma once

#include "host/driver/fold.hpp"
#include "host/storage/pending_result.hpp"
#include "host/storage/storage.hpp"

// The driver's fold pass: tiles that share an output merge their states, in tile order. There is one list of
// states or results for each reducer, and on a cluster only one reducer. Call these under the engine's lock.
// They return once the work is enqueued.
namespace tilecl::detail {

/// For a few outputs: every tile's partial states go to the host, after those that are there.
void fold_on_host(Engine& engine, const Fold& fold, std::span<PendingStates* const> states);

/// The device that owns a chunk of the first result merges and finishes the states.
void fold_on_devices(Engine& engine, const Fold& fold, std::span<const std::shared_ptr<Storage>> results);

}  // namespace tilecl::detail
