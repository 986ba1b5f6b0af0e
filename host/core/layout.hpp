#pragma once

#include <cstdint>
#include <optional>
#include <tilecl/array.hpp>
#include <vector>

namespace tilecl::detail {

struct Axis {
  std::int64_t extent = 1;
  std::int64_t stride = 0;
  bool operator==(const Axis&) const = default;
};

/// Where the items of an index space lie in flat storage, counted in items.
struct Layout {
  std::int64_t offset = 0;
  std::vector<std::int64_t> strides{};
  /// Short axes that a fused reduction has folded into each item, which therefore reads all their positions.
  std::vector<Axis> taps{};
  bool operator==(const Layout&) const = default;
};

/// A part of an index space.
struct Box {
  Shape first;
  Shape extents;
};

/// The lowest and the highest address that a box reads.
struct Span {
  std::int64_t low = 0;
  std::int64_t high = 0;
};

Layout dense_layout(const Shape& shape);
/// True if the items follow each other in C order.
bool is_dense(const Layout& layout, const Shape& shape);
/// Whether the order of the axes differs from C order only in axes of one item.
bool is_c_order(const std::vector<std::size_t>& order, const Shape& shape);
/// Neighbours that lie so far apart share no cache line, and an axis so long fills one.
inline constexpr std::int64_t shortest_turn = 16;
/// Whether the items lie side by side along one axis and far apart along the other, and there are no taps.
bool is_turned(const Layout& layout, std::size_t contiguous, std::size_t other);
/// The layout of the same items under another shape, if strides can express it.
std::optional<Layout> reshaped(const Layout& layout, const Shape& from, const Shape& to);
Layout broadcast(Layout layout, const Shape& from, const Shape& to);
/// The layout in which the box's first item has the index 0.
Layout moved_to(Layout layout, const Box& box);

/// What one of the taps, counted in C order, reads.
Layout at_tap(Layout layout, std::int64_t number);

/// As moved_to(), within a buffer that starts at the address `origin`. An axis along which the box does not
/// move gets the stride 0, so that no stride exceeds the buffer.
Layout within_buffer(const Layout& layout, const Box& box, std::int64_t origin);

Span span_of(const Layout& layout, const Box& box);
/// No fewer than the items in a packed copy of what the box reads.
std::int64_t footprint(const Layout& layout, const Box& box);

/// An index space and its operands, with the axes in the order in which tiles walk them.
struct Domain {
  Shape extents;
  std::vector<Layout> layouts;
  std::vector<bool> reduced;  ///< For each axis.

  Box whole() const { return {Shape(extents.size(), 0), extents}; }
};

/// Takes the axes in `order`, drops those of extent 1, and joins neighbours that every operand steps through
/// as one. At least one axis remains.
Domain collapse(const Domain& domain, const std::vector<std::size_t>& order);
/// The same in C order, with no axis reduced.
Domain collapse(const Shape& shape, std::vector<Layout> layouts);

/// Counts through the chosen axes, taken in `order`, and stands still along the others.
Layout counting(const Shape& shape, const std::vector<std::size_t>& order, const std::vector<bool>& reduced,
                bool chosen);

}  // namespace tilecl::detail
