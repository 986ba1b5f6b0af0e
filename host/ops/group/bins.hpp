#pragma once

#include "host/graph/node.hpp"
#include "host/ops/group/binning.hpp"

// The passes behind histograms and bincount. Keys without a bin are left out. Bins that pass one buffer are
// taken in windows.
namespace tilecl::detail {

/// How many keys lie between each two edges, as int64.
Array counts_by_edges(const Array& keys, std::span<const Edge> edges);
/// Each key's bin as int64, or -1.
Array bins_by_edges(const Array& keys, std::span<const Edge> edges);

/// How many of the ids are 0, 1, ... up to `count`, as int64.
Array counts_by_id(const Array& ids, std::int64_t count);
/// The sums of the values for each of those ids. The two are broadcast together.
Array sums_by_id(const Array& ids, const Array& values, std::int64_t count);

}  // namespace tilecl::detail
