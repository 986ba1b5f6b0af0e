#pragma once

#include <functional>

#include "host/graph/node.hpp"
#include "host/passes/block_cut.hpp"

// The driver's map pass for a user's kernel, whose tiles are blocks of whole rows with a halo.
// Call it under the engine's lock.
namespace tilecl::detail {

/// The arrays' extents along the axis are multiples of the least. `multiple` and `most_rows` are as in
/// Blocks. A smallest block that does not fit is an error.
BlockCut plan_blocks(const std::vector<Array>& arrays, std::size_t axis, std::int64_t halo,
                     std::int64_t multiple = 1, std::optional<std::int64_t> most_rows = {});

/// What the work on a block did.
struct BlockEffect {
  std::vector<bool> written;  ///< For each array. It has to be the same for all blocks.
  bool wrote_others = false;  ///< The later blocks then run on the same device.
};

/// `parts` are the blocks of the arrays, from the row `start` on. It replaces those that it writes.
using BlockWork = std::function<BlockEffect(std::vector<Array>& parts, std::int64_t start)>;

/// Every block sees the arrays as they were. Returns them as they are afterwards. A dry run tries only
/// the first block.
std::vector<Array> map_blocks(const std::vector<Array>& arrays, const BlockCut& cut, const BlockWork& work);

}  // namespace tilecl::detail
