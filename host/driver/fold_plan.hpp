#pragma once

#include <cstdint>

#include "runtime/device/tuning.hpp"

namespace tilecl::detail {

/// One tile's reduction, in the terms of kernels/reduce/fold.cl.
struct FoldWork {
  bool columns = false;
  std::int64_t slots = 0;  ///< Rows, or packs of columns.
  std::int64_t steps = 0;  ///< Loads that reduce one slot.
  std::int64_t group = 1;
  std::int64_t unroll = 1;
  std::int64_t items_per_state = 1;  ///< That one step adds to one accumulator.
  std::int64_t least_steps = 1;      ///< That make a work-item worth its start.
  std::int64_t groups_per_unit = 1;
  std::int64_t most_splits = 1;  ///< Whose partial states fit one buffer.
  std::int64_t compute_units = 1;
  std::int64_t outputs_at_once = 1;  ///< That a work-item is likely to take as a patch.
};

struct FoldGrid {
  std::int64_t workers = 1;
  std::int64_t splits = 1;
  std::int64_t share = 1;   ///< Steps in a split.
  std::int64_t groups = 1;  ///< Without patches.
};

/// Fills the device with few partial states, and keeps every accumulator's run short enough to stay accurate.
FoldGrid plan_fold(const FoldWork& work, const runtime::Tuning& tuning);

}  // namespace tilecl::detail
