#pragma once

#include "host/passes/tile_pass.hpp"

// The folds whose state is an array, such as bins, the totals of segments or a triangular factor. Each device
// folds its own turns, so that none waits for another. Call them under the engine's lock.
namespace tilecl::detail {

/// Adds a tile to its device's state, which is empty before that device's first tile.
using UpdateState = std::function<void(PackTile& tile, std::optional<Array>& state)>;
/// Joins two or more states, which come in a fixed order.
using MergeStates = std::function<Array(const std::vector<Array>& states)>;

/// It gives nothing if the work has no items.
std::optional<Array> fold_tiles_into_array(const std::shared_ptr<Engine>& engine, const PackWork& work,
                                           const UpdateState& update, const MergeStates& merge);

/// A fold over the boxes of a grid, whose merges are kernels of the operation's own.
struct BoxFold {
  std::function<Array(const Box&, runtime::Device&)> state_of;
  std::function<Array(std::vector<Array> states, runtime::Device&)> merge;
  std::int64_t most_merged = 2;  ///< The states that one merge can take.
};

/// The shape has some items.
Array fold_boxes_into_array(const std::shared_ptr<Engine>& engine, const Shape& shape, const Shape& steps,
                            const BoxFold& fold);

}  // namespace tilecl::detail
