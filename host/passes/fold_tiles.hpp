#pragma once

#include "host/passes/fold_kernel.hpp"
#include "host/storage/pending_result.hpp"
#include "host/storage/storage.hpp"

// The two ways in which a fold's tiles are run and their states combined. The domain's last layout numbers
// the outputs. Call them under the engine's lock.
namespace tilecl::detail {

/// For a few outputs: every tile's partial states go to the host.
void fold_on_host(Engine& engine, const Expression& expression, const Domain& domain, const Reducer& reducer,
                  PendingStates& states);

/// For many: the device that owns a chunk of the result merges and finishes its states.
void fold_on_devices(Engine& engine, const Expression& expression, const Domain& domain,
                     const Reducer& reducer, const std::shared_ptr<Storage>& result);

}  // namespace tilecl::detail
