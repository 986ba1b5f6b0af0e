#include "host/core/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "host/core/shape.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// The items around one that lie in its chunk and with its holder.
Interval cell_of(const TileOperand& operand, std::int64_t item) {
  const std::int64_t start = item - item % operand.chunk_items;
  const Interval held =
      operand.holders != nullptr ? operand.holders->at(item).interval : Interval{0, INT64_MAX};
  return {std::max(start, held.begin), std::min(start + operand.chunk_items, held.end)};
}

class Walk {
 public:
  Walk(const Tiler& tiler, Box box, const std::vector<Cut>& cuts, const Tiler::Visit& visit)
      : tiler_(tiler), box_(std::move(box)), cuts_(cuts), visit_(visit) {}

  void from(std::size_t axis) {
    if (!splits_from(axis)) return visit_(box_);
    const std::int64_t first = box_.first[axis];
    const std::int64_t extent = box_.extents[axis];
    if (cuts_[axis] == Cut::split) {
      split(axis, first + extent);
    } else {
      if (cuts_[axis] == Cut::probe) box_.extents[axis] = std::min(extent, granule(axis));
      from(axis + 1);
    }
    box_.first[axis] = first;
    box_.extents[axis] = extent;
  }

 private:
  bool splits_from(std::size_t axis) const {
    return std::find(cuts_.begin() + static_cast<std::ptrdiff_t>(axis), cuts_.end(), Cut::split) !=
           cuts_.end();
  }

  std::int64_t granule(std::size_t axis) const { return axis == tiler_.lane_axis ? tiler_.lanes : 1; }

  void split(std::size_t axis, std::int64_t end) {
    for (; box_.first[axis] < end; box_.first[axis] += box_.extents[axis]) {
      const std::int64_t rest = end - box_.first[axis];
      std::int64_t count = most_that_fit(axis, std::min(rest, most_within_chunks(axis)));
      if (count < rest) count -= count % granule(axis);
      box_.extents[axis] = count > 0 ? count : std::min(rest, granule(axis));
      if (count > 0) {
        visit_(box_);
      } else {
        from(axis + 1);
      }
    }
  }

  /// Only operands that run densely through their storage along this axis have a say. The others would
  /// make the tiles tiny, and are assembled instead.
  std::int64_t most_within_chunks(std::size_t axis) {
    constexpr std::int64_t sparsest = 32;
    box_.extents[axis] = 1;
    std::int64_t most = tiler_.budget.items;
    for (const TileOperand& operand : tiler_.operands) {
      if (operand.chunk_items == 0) continue;
      const std::int64_t stride = operand.layout->strides[axis];
      const Span slab = span_of(*operand.layout, box_);
      const std::int64_t step = std::abs(stride);
      if (step <= slab.high - slab.low || step / sparsest > footprint(*operand.layout, box_)) continue;
      const Interval cell = cell_of(operand, slab.low);
      if (slab.high >= cell.end) return 0;
      const std::int64_t room = stride > 0 ? cell.end - 1 - slab.high : slab.low - cell.begin;
      most = std::min(most, room / step + 1);
    }
    return most;
  }

  std::int64_t most_that_fit(std::size_t axis, std::int64_t most) {
    if (most == 0 || fits(axis, most)) return most;
    std::int64_t least = 0;
    while (most - least > 1) {
      const std::int64_t middle = least + (most - least) / 2;
      (fits(axis, middle) ? least : most) = middle;
    }
    return least;
  }

  bool fits(std::size_t axis, std::int64_t extent) {
    box_.extents[axis] = extent;
    if (count_items(box_.extents) > tiler_.budget.items) return false;
    std::int64_t total = 0;
    for (const TileOperand& operand : tiler_.operands) {
      const std::int64_t items = footprint(*operand.layout, box_);
      const std::int64_t bytes = items * operand.item_bytes;
      if (items > most_tile_items || bytes > tiler_.budget.buffer_bytes) return false;
      total += bytes;
    }
    return total <= tiler_.budget.total_bytes;
  }

  const Tiler& tiler_;
  Box box_;
  const std::vector<Cut>& cuts_;
  const Tiler::Visit& visit_;
};

}  // namespace

TileBudget tile_budget_for(std::uint64_t alloc, std::uint64_t memory) {
  // A tile lends whole chunks up to half the memory and assembles up to a quarter. The rest is scratch.
  const std::uint64_t chunk = std::min<std::uint64_t>({alloc, memory / 16, 4 * most_tile_items});
  return {static_cast<std::int64_t>(power_below(chunk)), static_cast<std::int64_t>(memory / 4),
          most_tile_items};
}

std::int64_t square_side(std::int64_t items) {
  return power_below(static_cast<std::int64_t>(std::sqrt(items)));
}

void Tiler::walk(Box box, const std::vector<Cut>& cuts, const Visit& visit) const {
  Walk(*this, std::move(box), cuts, visit).from(0);
}

// A run is a few boxes: the rest of a row, the rest of a plane, and so on, and then the same in reverse.
void Tiler::walk_run(const Shape& extents, Interval run, const Visit& visit, std::vector<Cut> cuts) const {
  const Layout flat = dense_layout(extents);
  cuts.resize(extents.size(), Cut::split);
  while (run.begin < run.end) {
    Box box{Shape(extents.size()), extents};
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      const std::int64_t stride = flat.strides[axis];
      box.first[axis] = run.begin / stride % extents[axis];
      const std::int64_t whole = run.begin % stride == 0 ? (run.end - run.begin) / stride : 0;
      box.extents[axis] = std::clamp<std::int64_t>(whole, 1, extents[axis] - box.first[axis]);
      if (whole > 0) break;
    }
    run.begin += count_items(box.extents);
    walk(std::move(box), cuts, visit);
  }
}

void Tiler::ignore_chunks() {
  for (TileOperand& operand : operands) operand.chunk_items = 0;
}

void Tiler::walk_in_bands(const Tiler& across, const Box& box, std::size_t leading,
                          const Visit& visit) const {
  std::vector<Cut> into_bands(box.extents.size(), Cut::split);
  std::vector<Cut> into_tiles(box.extents.size(), Cut::keep);
  std::fill_n(into_bands.begin(), leading, Cut::probe);
  std::fill_n(into_tiles.begin(), leading, Cut::split);
  across.walk(box, into_bands, [&](Box band) {
    std::copy_n(box.extents.begin(), leading, band.extents.begin());
    walk(band, into_tiles, visit);
  });
}

}  // namespace tilecl::detail
