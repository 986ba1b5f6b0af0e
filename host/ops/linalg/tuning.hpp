#pragma once

#include "runtime/device/tuning.hpp"

namespace tilecl::tunables {

inline const Tunable product_group{"product_group", {1, 1024}, {.gpu = 256, .cpu = 1}};
/// The side of the square of results that a group of tilecl's own product computes.
inline const Tunable product_side{"product_side", {16, 512}, {.gpu = 64, .cpu = 256}};
/// The terms of each sum that a group stages at once.
inline const Tunable product_depth{"product_depth", {4, 256}, {.gpu = 16, .cpu = 128}};
/// The rows of results that a work-item keeps in registers.
inline const Tunable product_rows{"product_rows", {1, 16}, {.gpu = 4, .cpu = 8}};
/// The bytes in each row of results that a work-item keeps.
inline const Tunable product_row_bytes{"product_row_bytes", {4, 256}, {.gpu = 16, .cpu = 128}};
/// As product_side, for plain arithmetic in warps, which prefetch their operands; 0 leaves that out.
inline const Tunable prefetch_side{
    "prefetch_side", {0, 128}, {.gpu = 64, .cpu = 0, .nvidia = 128}, "ahead_side"};
/// With 1, that goes before CLBlast.
inline const Tunable prefetch_first{
    "prefetch_first", {0, 1}, {.gpu = 0, .cpu = 0, .hopper = 1}, "ahead_first"};
inline const Tunable prefetch_depth{"prefetch_depth", {8, 32}, {.gpu = 8, .cpu = 8}, "ahead_depth"};
/// The bytes in a row of the results of 32 work-items. More spill registers on Intel's GPUs.
inline const Tunable prefetch_row_bytes{"prefetch_row_bytes",
                                        {64, 512},
                                        {.gpu = 128, .cpu = 128, .nvidia = 256, .intel = 64},
                                        "ahead_crew_bytes"};
/// With 1, products use the device's matrix units. Tests name others by their numbers in Units, from 3 on.
inline const Tunable matrix_units{"matrix_units", {0, 7}, {.gpu = 0, .cpu = 0, .nvidia = 1}};
/// With 1, so do those of float32 at full precision. That takes units of over six times the plain rate.
inline const Tunable three_slices{"three_slices", {0, 1}, {.gpu = 0, .cpu = 0, .hopper = 1}};
/// The multiply-adds of the smallest product of float32 that is worth slicing.
inline const Tunable slices_least_work{
    "slices_least_work", {0, std::int64_t{1} << 40}, {.gpu = 1 << 29, .cpu = 1 << 29}};
/// CLBlast takes products from about this size on, and none with 0.
inline const Tunable clblast_side{"clblast_side", {0, 1000000}, {.gpu = 1024, .cpu = 0}};
/// These are CLBlast's MWG, NWG, KWG, MDIMC, NDIMC and VWM for float32. With 0 rows it keeps its own.
inline const Tunable sgemm_rows{"sgemm_rows", {0, 256}, {.gpu = 0, .cpu = 0, .nvidia = 128}};
inline const Tunable sgemm_columns{"sgemm_columns", {0, 256}, {.gpu = 128}};
inline const Tunable sgemm_depth{"sgemm_depth", {0, 64}, {.gpu = 32}};
inline const Tunable sgemm_group_rows{"sgemm_group_rows", {0, 32}, {.gpu = 16}};
inline const Tunable sgemm_group_columns{"sgemm_group_columns", {0, 32}, {.gpu = 8}};
inline const Tunable sgemm_lanes{"sgemm_lanes", {0, 16}, {.gpu = 4}};
/// These are the same parameters for float64.
inline const Tunable dgemm_rows{"dgemm_rows", {0, 256}, {.gpu = 0, .cpu = 0, .nvidia = 64}};
inline const Tunable dgemm_columns{"dgemm_columns", {0, 256}, {.gpu = 64}};
inline const Tunable dgemm_depth{"dgemm_depth", {0, 64}, {.gpu = 16}};
inline const Tunable dgemm_group_rows{"dgemm_group_rows", {0, 32}, {.gpu = 16}};
inline const Tunable dgemm_group_columns{"dgemm_group_columns", {0, 32}, {.gpu = 8}};
inline const Tunable dgemm_lanes{"dgemm_lanes", {0, 16}, {.gpu = 2}};
/// The columns that a factorisation takes between products. More spill registers on AMD's and Intel's GPUs.
inline const Tunable panel_width{"panel_width", {1, 64}, {.gpu = 32, .cpu = 32, .amd = 16, .intel = 16}};
/// The rows of a panel that one group takes.
inline const Tunable panel_rows{"panel_rows", {1, 4096}, {.gpu = 64, .cpu = 512}};
/// The bytes in a row of the largest matrix whose eigensystem is found by Jacobi's rotations, with two rows
/// in registers.
inline const Tunable jacobi_row_bytes{"jacobi_row_bytes", {64, 256}, {.gpu = 128, .cpu = 256, .nvidia = 256}};

}  // namespace tilecl::tunables
