#pragma once

#include <functional>
#include <memory>

#include "host/cluster/link.hpp"
#include "host/engine/engine.hpp"

namespace support {

/// Runs `work` for each rank on a thread of its own. Their links block instead of returning nothing, so the
/// ranks answer no questions, and `work` must not throw.
void on_thread_ranks(int count, const std::function<void(std::unique_ptr<tilecl::detail::Link>)>& work);

/// An engine without a device, which plans as one GPU of a cluster does.
std::shared_ptr<tilecl::detail::Engine> planning_engine(std::unique_ptr<tilecl::detail::Link> link,
                                                        double rate = 1);

}  // namespace support
