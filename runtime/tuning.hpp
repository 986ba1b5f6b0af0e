#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/description.hpp"

namespace tilecl::runtime {

/// How to use one device. It yields both the built-in kernels' defines and their grids.
/// A pack is the run of neighbouring items that a work-item loads at once.
struct Tuning {
  std::int64_t pack_bytes = 0;     ///< Bytes in a pack of the widest operand.
  std::int64_t aligned_packs = 0;  ///< 1: packs are vector loads, used only where all are aligned.
  std::int64_t map_group = 0;
  std::int64_t map_loads = 0;     ///< Loads that a work-item has in flight.
  std::int64_t map_steps = 0;     ///< Times that a work-item repeats this.
  std::int64_t single_loads = 0;  ///< Replaces map_loads and fold_loads when a pack is one item.
  std::int64_t transpose_group = 0;
  std::int64_t transpose_side = 0;  ///< Items along a side of the square in local memory.
  std::int64_t fold_group = 0;
  std::int64_t fold_loads = 0;
  std::int64_t fold_groups_per_unit = 0;  ///< Groups that fill a compute unit.
  std::int64_t fold_least_steps = 0;      ///< Packs that make a work-item worth its start.
  std::int64_t fold_least_team = 0;       ///< Work-items on one row that make a full memory transaction.
  std::int64_t fold_columns = 0;          ///< Packs side by side in a group that reduces columns.
  std::int64_t scan_group = 0;
  std::int64_t scan_steps = 0;  ///< Packs that a work-item of a scan or a selection holds.
  std::int64_t scan_groups_per_unit = 0;
  std::int64_t scan_single_batches = 0;  ///< Up to this many batches, one group scans them in one launch.
  std::int64_t look_back = 0;  ///< 1: scans take one pass, which needs groups that keep running once started.
  std::int64_t look_back_ns = 0;  ///< That a group waits before it looks.
  std::int64_t bins_group = 0;
  std::int64_t bins_groups_per_unit = 0;
  std::int64_t bins_kib = 0;  ///< Of local memory for a group's bins.
  std::int64_t segment_groups_per_unit = 0;

  std::int64_t digits_group = 0;  ///< That counts a radix sort's digits.
  std::int64_t radix_group = 0;
  std::int64_t radix_groups_per_unit = 0;
  std::int64_t radix_bytes = 0;  ///< Of keys that a work-item of a radix sort holds.
  std::int64_t network_group = 0;
  std::int64_t network_bytes = 0;  ///< Of keys that a work-item of a sorting network holds.
  std::int64_t merged_length = 0;  ///< A longer line is sorted by radix rather than by merges.

  std::int64_t side_queue =
      0;  ///< 1: independent tiles take turns on two queues, which hides the gaps between them.
  std::int64_t transfer_threads = 0;  ///< That copy through pinned memory, in each direction.
  std::int64_t transfer_kib = 0;      ///< In each piece that they copy.
  /// MB/s that a compute unit keeps up, and that the link carries (0 without one). They give each device its
  /// share of the tiles, and err low: a slow device with too much work holds up all the others.
  std::int64_t unit_rate = 0;
  std::int64_t link_rate = 0;
};

/// Applies the records for the device's type and vendor, then the items of `setting`, each the name of a
/// record or name=value. Items that mean nothing are added to `ignored`.
Tuning tuning_for(const Description& device, std::string_view setting, std::vector<std::string>& ignored);

}  // namespace tilecl::runtime
