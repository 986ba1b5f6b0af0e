#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/core/convert.hpp"

namespace tilecl::detail {

/// Holds any double and any 64-bit integer exactly.
using Edge = long double;

/// How kernels/group/binning.cl finds the bins of keys of one type, exactly and mostly without a table.
///
/// It estimates a key's bin by a rising function. The host has tried that function on both sides of every
/// edge, and so knows for which fractions the estimate is sure, and how far it can be off otherwise.
struct Binning {
  Scalar low;  ///< The least and the largest key that have a bin.
  Scalar high;
  std::int64_t last = 0;  ///< The last bin that can hold a key.
  bool by_edges = false;
  std::vector<std::byte> starts{};  ///< Each bin's least key.
  double scale = 0;
  double shift = 0;
  double sure_above = 0;
  double sure_below = 0;
  std::int64_t reach = 0;
};

/// Nothing if no key of the type lies between the edges. `is_closed` includes the last edge.
std::optional<Binning> binning_by_edges(DType dtype, std::span<const Edge> edges, bool is_closed);

/// A bin for each integer from `first` on. The type has to hold `first`.
Binning binning_by_id(DType dtype, std::int64_t first, std::int64_t count);

}  // namespace tilecl::detail
