#pragma once

#include <vector>

#include "host/cluster/messenger.hpp"
#include "runtime/device/description.hpp"

namespace tilecl::detail {

/// Lowers the limits of this rank's devices to the least on any rank, so that all make the same plans. Ranks
/// on one host first divide its memory.
void agree_on_limits(Messenger& messenger, std::vector<runtime::Description>& devices);

}  // namespace tilecl::detail
