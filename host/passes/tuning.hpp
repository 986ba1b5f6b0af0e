#pragma once

#include "runtime/device/tuning.hpp"

namespace tilecl::tunables {

inline const Tunable fold_group{"fold_group", {1, 1024}, {.gpu = 256, .cpu = 1, .nvidia = 512}};
/// The loads that a work-item of a reduction has in flight.
inline const Tunable fold_loads{"fold_loads", {1, 16}, {.gpu = 4, .cpu = 1}};
/// The groups of a reduction that fill a compute unit.
inline const Tunable fold_groups_per_unit{
    "fold_groups_per_unit", {1, 1024}, {.gpu = 8, .cpu = 8, .nvidia = 3}};
/// The fewest packs that make a work-item worth its start.
inline const Tunable fold_least_steps{"fold_least_steps", {1, 4096}, {.gpu = 8, .cpu = 1024}};
/// The fewest work-items on one row that make a full memory transaction.
inline const Tunable fold_least_work_items{
    "fold_least_work_items", {1, 1024}, {.gpu = 8, .cpu = 1}, "fold_least_team"};
/// The packs side by side in a group that reduces columns.
inline const Tunable fold_columns{"fold_columns", {1, 1024}, {.gpu = 32, .cpu = 1}};
inline const Tunable scan_group{"scan_group", {1, 1024}, {.gpu = 256, .cpu = 1}};
/// The packs that a work-item of a scan or a selection holds.
inline const Tunable scan_steps{"scan_steps", {1, 32}, {.gpu = 8, .cpu = 1}};
inline const Tunable scan_groups_per_unit{"scan_groups_per_unit", {1, 1024}, {.gpu = 8, .cpu = 4}};
/// Up to this many batches, one group scans them all in one launch.
inline const Tunable scan_single_batches{"scan_single_batches", {1, 1000000}, {.gpu = 4, .cpu = 4096}};
/// Up to this many windows, keys are not routed while what they read again stays on the device.
inline const Tunable resident_windows{"resident_windows", {1, 1000000}, {.gpu = 256, .cpu = 32}};

}  // namespace tilecl::tunables
