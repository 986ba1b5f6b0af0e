#pragma once

#include "host/driver/communicator.hpp"
#include "host/graph/node.hpp"
#include "host/passes/block_cut.hpp"

namespace tilecl::detail {

/// The numbers of this rank's blocks, during a pass. Neighbours stay together, so that few halos travel, and
/// a block without one goes to its items of `first`. The ranks then expect blocks to fill the `results`,
/// which have the cut axis first.
std::vector<std::int64_t> own_blocks(const Communicator& communicator, const Array& first,
                                     const BlockCut& cut, std::span<const std::shared_ptr<Storage>> results);

}  // namespace tilecl::detail
