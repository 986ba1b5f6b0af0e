#include "host/core/region.hpp"

#include <algorithm>
#include <cstdlib>

namespace tilecl::detail {
namespace {

/// The addresses from a region's first to its last, less one.
std::int64_t reach(const Region& region) {
  std::int64_t distance = 0;
  for (const Axis& axis : region.axes) distance += (axis.extent - 1) * axis.stride;
  return distance;
}

void split(const Region& region, std::int64_t packed, std::int64_t chunk_items, const NextCut& next_cut,
           std::vector<Piece>& pieces) {
  const Axis outer = region.axes.front();
  Region slab{region.offset, {region.axes.begin() + 1, region.axes.end()}};
  const std::int64_t slab_reach = reach(slab);
  const std::int64_t slab_size = slab.size();
  for (std::int64_t at = 0; at < outer.extent;) {
    slab.offset = region.offset + at * outer.stride;
    std::int64_t left = chunk_items - slab.offset % chunk_items;
    if (next_cut) left = std::min(left, next_cut(slab.offset) - slab.offset);
    const std::int64_t room = left - 1 - slab_reach;
    if (room < 0) {
      split(slab, packed + at++ * slab_size, chunk_items, next_cut, pieces);
      continue;
    }
    Piece piece{slab.offset / chunk_items, {slab.offset % chunk_items, region.axes}, packed + at * slab_size};
    piece.region.axes.front().extent = std::min(room / outer.stride + 1, outer.extent - at);
    at += piece.region.axes.front().extent;
    pieces.push_back(std::move(piece));
  }
}

}  // namespace

std::int64_t Region::size() const {
  std::int64_t items = 1;
  for (const Axis& axis : axes) items *= axis.extent;
  return items;
}

std::int64_t Region::address(std::int64_t packed) const {
  std::int64_t result = offset;
  for (std::size_t axis = axes.size(); axis-- > 0; packed /= axes[axis].extent) {
    result += packed % axes[axis].extent * axes[axis].stride;
  }
  return result;
}

Packing pack(const Layout& layout, const Box& box) {
  const Span span = span_of(layout, box);
  Packing packing{{span.low, {}}, {0, layout.strides, layout.taps}};

  struct Step {
    std::int64_t extent;
    std::int64_t* stride;
  };
  std::vector<Step> steps;
  for (std::size_t axis = 0; axis < box.extents.size(); ++axis) {
    steps.push_back({box.extents[axis], &packing.layout.strides[axis]});
  }
  for (Axis& tap : packing.layout.taps) steps.push_back({tap.extent, &tap.stride});
  std::ranges::sort(steps, {}, [](const Step& step) { return std::abs(*step.stride); });

  std::vector<Axis>& runs = packing.region.axes;
  std::int64_t pitch = 1;  // The packed stride of the last run.
  for (const Step& step : steps) {
    if (step.extent == 1) *step.stride = 0;
    if (*step.stride == 0) continue;
    const std::int64_t distance = std::abs(*step.stride);
    const bool extends_run = !runs.empty() && distance % runs.back().stride == 0 &&
                             distance <= runs.back().stride * runs.back().extent;
    if (!extends_run) {
      if (!runs.empty()) pitch *= runs.back().extent;
      runs.push_back({1, distance});
    }
    const std::int64_t ratio = distance / runs.back().stride;
    runs.back().extent += (step.extent - 1) * ratio;
    if (*step.stride < 0) packing.layout.offset += (step.extent - 1) * ratio * pitch;
    *step.stride = *step.stride < 0 ? -ratio * pitch : ratio * pitch;
  }
  std::ranges::reverse(runs);

  // Windows whose strides do not divide each other repeat addresses; their hull may then be smaller.
  const std::int64_t hull = span.high - span.low + 1;
  if (runs.empty() || packing.region.size() > hull) {
    packing = {{span.low, {{hull, 1}}}, within_buffer(layout, box, span.low)};
  }
  return packing;
}

std::vector<Piece> split_at_chunks(const Region& region, std::int64_t chunk_items, const NextCut& next_cut) {
  std::vector<Piece> pieces;
  split(region, 0, chunk_items, next_cut, pieces);
  return pieces;
}

}  // namespace tilecl::detail
