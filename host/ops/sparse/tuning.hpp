#pragma once

#include "runtime/device/tuning.hpp"

namespace tilecl::tunables {

inline const Tunable sparse_group{"sparse_group", {1, 1024}, {.gpu = 256, .cpu = 1}};
/// The entries plus the rows in one group's span of a sparse product.
inline const Tunable sparse_share{"sparse_share", {32, 16384}, {.gpu = 2048, .cpu = 4096}};

}  // namespace tilecl::tunables
