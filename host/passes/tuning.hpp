#pragma once

#include "runtime/device/tuning.hpp"

namespace tilecl::tunables {

inline const Tunable scan_group{"scan_group", {1, 1024}, {.gpu = 256, .cpu = 1}};
/// The packs that a work-item of a scan or a selection holds.
inline const Tunable scan_steps{"scan_steps", {1, 32}, {.gpu = 8, .cpu = 1}};
inline const Tunable scan_groups_per_unit{"scan_groups_per_unit", {1, 1024}, {.gpu = 8, .cpu = 4}};
/// Up to this many batches, one group scans them all in one launch.
inline const Tunable scan_single_batches{"scan_single_batches", {1, 1000000}, {.gpu = 4, .cpu = 4096}};
/// Up to this many windows, keys are not routed while what they read again stays on the device.
inline const Tunable resident_windows{"resident_windows", {1, 1000000}, {.gpu = 256, .cpu = 32}};
/// The launches of a job's loop for which the guard waits once. A GPU takes longer to answer than to run a
/// small kernel.
inline const Tunable guard_launches{"guard_launches", {1, 128}, {.gpu = 128, .cpu = 1}};

}  // namespace tilecl::tunables
