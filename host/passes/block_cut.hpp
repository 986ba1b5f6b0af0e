#pragma once

#include <cstddef>

#include "host/core/partition.hpp"

namespace tilecl::detail {

/// Rows are those of the shortest array. A longer one has as many more in each block as it has in all.
struct BlockCut {
  std::size_t axis = 0;
  std::int64_t halo = 0;
  Partition cores{};  ///< The blocks without their halos.

  std::int64_t first_rows() const { return cores.edge(1); }
};

}  // namespace tilecl::detail
