#pragma once

#include "runtime/device/tuning.hpp"

namespace tilecl::tunables {

/// The size of the groups that count a radix sort's digits.
inline const Tunable digits_group{"digits_group", {1, 1024}, {.gpu = 256, .cpu = 1, .nvidia = 1024}};
inline const Tunable radix_group{"radix_group", {1, 1024}, {.gpu = 256, .cpu = 1}};
inline const Tunable radix_groups_per_unit{
    "radix_groups_per_unit", {1, 1024}, {.gpu = 12, .cpu = 8, .nvidia = 2}};
/// The bytes of keys that a work-item of a radix sort holds.
inline const Tunable radix_bytes{"radix_bytes", {4, 512}, {.gpu = 48, .cpu = 4, .nvidia = 144}};
inline const Tunable network_group{"network_group", {1, 1024}, {.gpu = 128, .cpu = 1}};
/// The bytes of keys that a work-item of a sorting network holds.
inline const Tunable network_bytes{"network_bytes", {8, 512}, {.gpu = 64, .cpu = 128, .nvidia = 256}};
/// A longer line is sorted by radix rather than by merges.
inline const Tunable merged_length{"merged_length", {1, 67108864}, {.gpu = 65536, .cpu = 2048}};

}  // namespace tilecl::tunables
