#pragma once

#include "runtime/device/tuning.hpp"

namespace tilecl::tunables {

/// The size of a group in element-wise kernels, and in others that have none of their own.
inline const Tunable map_group{"map_group", {1, 1024}, {.gpu = 256, .cpu = 1}};
/// The loads that a work-item of an element-wise kernel has in flight.
inline const Tunable map_loads{"map_loads", {1, 16}, {.gpu = 1, .cpu = 1}};
/// How often that work-item repeats its loads.
inline const Tunable map_steps{"map_steps", {1, 16384}, {.gpu = 1, .cpu = 2048}};
inline const Tunable transpose_group{"transpose_group", {1, 1024}, {.gpu = 256, .cpu = 1}};
/// The items along a side of the square that a transpose stages in local memory.
inline const Tunable transpose_side{"transpose_side", {1, 128}, {.gpu = 32, .cpu = 32, .nvidia = 64}};
inline const Tunable fold_group{"fold_group", {1, 1024}, {.gpu = 256, .cpu = 1, .nvidia = 512}};
/// The loads that a work-item of a reduction has in flight.
inline const Tunable fold_loads{"fold_loads", {1, 16}, {.gpu = 4, .cpu = 1}};
/// The groups of a reduction that fill a compute unit.
inline const Tunable fold_groups_per_unit{
    "fold_groups_per_unit", {1, 1024}, {.gpu = 8, .cpu = 8, .nvidia = 2}};
/// These two are for reductions of columns, whose states take more registers.
inline const Tunable column_group{"column_group", {1, 1024}, {.gpu = 256, .cpu = 1}};
inline const Tunable column_groups_per_unit{
    "column_groups_per_unit", {1, 1024}, {.gpu = 8, .cpu = 8, .nvidia = 12}};
/// The bytes of exact sums' states that fill a compute unit.
inline const Tunable exact_kib_per_unit{
    "exact_kib_per_unit", {1, 4096}, {.gpu = 128, .cpu = 2, .hopper = 135}};
/// The loads that a work-item of an exact sum has in flight. Its states leave room for few work-items.
inline const Tunable exact_loads{"exact_loads", {1, 16}, {.gpu = 4, .cpu = 1, .nvidia = 8}};
/// The fewest packs that make a work-item worth its start.
inline const Tunable fold_least_steps{"fold_least_steps", {1, 4096}, {.gpu = 8, .cpu = 1024}};
/// The fewest work-items on one row that make a full memory transaction.
inline const Tunable fold_least_work_items{
    "fold_least_work_items", {1, 1024}, {.gpu = 8, .cpu = 1}, "fold_least_team"};
/// The packs side by side in a group that reduces columns.
inline const Tunable fold_columns{"fold_columns", {1, 1024}, {.gpu = 32, .cpu = 1}};
/// The columns that a lone work-item reduces side by side where there are many, so that it reads long runs.
inline const Tunable column_lanes{"column_lanes", {1, 1024}, {.gpu = 1, .cpu = 256}};
/// The most that a tile of a reduction reads of one operand. A CPU needs no more memory for a file's one
/// pass.
inline const Tunable fold_tile_mib{"fold_tile_mib", {1, 4096}, {.gpu = 4096, .cpu = 128}};
/// The least size of a group in a kernel that keeps rows on the chip.
inline const Tunable row_group{"row_group", {1, 1024}, {.gpu = 128, .cpu = 1}};
/// The most items of a row that a work-item keeps in registers. Longer shares are read again from the caches.
inline const Tunable row_kept_items{"row_kept_items", {0, 128}, {.gpu = 64, .cpu = 0}};
/// The neighbouring items of a stencil that one work-item computes, if they take four bytes; half along one
/// axis.
inline const Tunable stencil_items{"stencil_items", {1, 64}, {.gpu = 16, .cpu = 1}};
/// The same for a window's reduction, along any axes.
inline const Tunable window_items{"window_items", {1, 64}, {.gpu = 16, .cpu = 1}};
/// The same for all pairs of two lists.
inline const Tunable pair_items{"pair_items", {1, 64}, {.gpu = 32, .cpu = 1}};
/// A smaller tile is not worth a kernel of its own, and has too few patches to fill a device.
inline const Tunable patch_least_items{"patch_least_items", {1, 1 << 30}, {.gpu = 1 << 21, .cpu = 1 << 21}};
inline const Tunable patch_group{"patch_group", {1, 1024}, {.gpu = 128, .cpu = 1}};
inline const Tunable filter_group{"filter_group", {1, 1024}, {.gpu = 128, .cpu = 1}};
/// The instructions up to which the loop of a serial reduction is unrolled.
inline const Tunable serial_code{"serial_code", {1, 16384}, {.gpu = 1024, .cpu = 1}};

}  // namespace tilecl::tunables
