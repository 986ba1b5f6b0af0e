#pragma once

#include <functional>
#include <vector>

#include "host/core/layout.hpp"
#include "host/core/rank_map.hpp"

namespace tilecl::detail {

/// Kernels index with 32 bits, so neither a tile nor what it reads of an operand has more items.
inline constexpr std::int64_t most_tile_items = std::int64_t{1} << 30;

/// What one tile may take.
struct TileBudget {
  std::int64_t buffer_bytes = 0;  ///< For one operand.
  std::int64_t total_bytes = 0;   ///< For all of them.
  std::int64_t items = 0;
};

/// For devices with these limits. A buffer's size is a power of two, and that of a chunk.
TileBudget tile_budget_for(std::uint64_t alloc, std::uint64_t memory);

/// Of a square tile of at most so many items.
std::int64_t square_side(std::int64_t items);

/// An operand that takes memory.
struct TileOperand {
  const Layout* layout = nullptr;
  std::int64_t item_bytes = 0;
  std::int64_t chunk_items = 0;       ///< 0 if it has no chunk boundaries.
  const RankMap* holders = nullptr;   ///< Where these change counts as a chunk's end.
  const Ownership* owners = nullptr;  ///< Those holders, if tiles can be dealt by them.
};

/// What a walk does with an axis.
enum class Cut {
  split,  ///< Cut it as needed.
  keep,   ///< Leave it as it is.
  probe,  ///< A later walk will cut it; this one has to make room for one position of it.
};

/// Cuts index spaces into tiles. It is a pure function of shapes, types and limits.
struct Tiler {
  std::vector<TileOperand> operands;
  TileBudget budget;
  std::size_t lane_axis = 0;  ///< Cut only at multiples of `lanes`.
  std::int64_t lanes = 1;

  using Visit = std::function<void(const Box&)>;

  /// Visits tiles in C order, outer axes being cut first. A tile stops where a contiguous operand reaches a
  /// chunk's end. A smallest tile is visited even if it passes the budget.
  void walk(Box box, const std::vector<Cut>& cuts, const Visit& visit) const;
  /// The same for a run of an index space's items in C order. Without `cuts`, every axis is cut as needed.
  void walk_run(const Shape& extents, Interval run, const Visit& visit, std::vector<Cut> cuts = {}) const;
  /// Lets tiles cross the ends of the chunks of its operands so far, as squares have to.
  void ignore_chunks();
  /// `across` cuts the other axes into bands, and this one then goes down the leading axes of each.
  void walk_in_bands(const Tiler& across, const Box& box, std::size_t leading, const Visit& visit) const;
};

}  // namespace tilecl::detail
