#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/device/description.hpp"

namespace tilecl::runtime {

/// How to use one device. It yields both the built-in kernels' defines and their grids.
/// A pack is the run of neighbouring items that a work-item loads at once.
struct Tuning {
  std::int64_t pack_bytes = 0;     ///< Bytes in a pack of the widest operand.
  std::int64_t aligned_packs = 0;  ///< 1: packs are vector loads, used only where all are aligned.
  std::int64_t sub_group = 0;      ///< The width to use on AMD's and Intel's drivers, where they offer it.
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

  std::int64_t product_group = 0;
  std::int64_t product_side = 0;  ///< Of the square of results that a group of tilecl's own product computes.
  std::int64_t product_depth = 0;      ///< Terms that it stages at once.
  std::int64_t product_rows = 0;       ///< Of results that a work-item keeps in registers.
  std::int64_t product_row_bytes = 0;  ///< In each of those rows.
  std::int64_t ahead_side = 0;   ///< As product_side, for the kernel that loads ahead; 0 leaves that out.
  std::int64_t ahead_first = 0;  ///< 1: that kernel goes before CLBlast.
  std::int64_t ahead_depth = 0;
  std::int64_t ahead_crew_bytes = 0;  ///< In a row of the results of 32 work-items.
  std::int64_t clblast_side = 0;      ///< CLBlast takes products from about this size on; 0 for none.
  /// CLBlast's MWG, NWG, KWG, MDIMC, NDIMC and VWM for float32 and float64; 0 rows leave it its own.
  std::int64_t sgemm_rows = 0;
  std::int64_t sgemm_columns = 0;
  std::int64_t sgemm_depth = 0;
  std::int64_t sgemm_group_rows = 0;
  std::int64_t sgemm_group_columns = 0;
  std::int64_t sgemm_lanes = 0;
  std::int64_t dgemm_rows = 0;
  std::int64_t dgemm_columns = 0;
  std::int64_t dgemm_depth = 0;
  std::int64_t dgemm_group_rows = 0;
  std::int64_t dgemm_group_columns = 0;
  std::int64_t dgemm_lanes = 0;
  std::int64_t panel_width = 0;  ///< Columns that a factorisation takes between products.
  std::int64_t panel_rows = 0;   ///< Of a panel, for each group.
  std::int64_t sparse_group = 0;
  std::int64_t sparse_share = 0;  ///< Entries plus rows in a group's part of a sparse product.
  std::int64_t clfft_first = 0;   ///< 1: clFFT is tried before VkFFT.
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

/// The name has to exist.
std::int64_t tuning_value(const Tuning& tuning, const std::string& name);

}  // namespace tilecl::runtime
