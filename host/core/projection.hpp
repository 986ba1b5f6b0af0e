#pragma once

#include "host/core/layout.hpp"

namespace tilecl::detail {

/// Where a line of items may be cut: at the start of each row, and between the packs within it.
struct Grain {
  std::int64_t row = 1;
  std::int64_t pack = 1;
  bool operator==(const Grain&) const = default;

  /// Whether its cuts are all among the other's.
  bool keeps_to(const Grain& other) const {
    return *this == other || (row % other.row == 0 && pack % other.row == 0);
  }
};

/// An index space is cut only along the axes up to `axis`, and along that one at multiples of `lanes`.
struct Packs {
  std::size_t axis = 0;
  std::int64_t lanes = 1;

  Grain grain_in(const Shape& extents) const;
};

/// Whether the addresses never fall in C order. Strictly, they also never repeat.
bool rises(const Layout& layout, const Shape& extents, bool strictly = false);

/// Maps each item of an index space, counted in C order, to the address of the first item of its pack.
class Projection {
 public:
  /// The layout has to rise.
  Projection(const Layout& layout, const Shape& extents, Packs packs);

  std::int64_t size() const { return size_; }
  Grain grain() const { return grain_; }
  std::int64_t address_of(std::int64_t item) const;
  /// The first item that maps to the address or beyond, or else size().
  std::int64_t first_from(std::int64_t address) const;

 private:
  /// One step along an axis passes so many items and addresses.
  struct Step {
    std::int64_t items;
    std::int64_t stride;
    std::int64_t inner_reach;  ///< The most that the later axes add to an address.
  };

  std::int64_t size_;
  Grain grain_;
  std::int64_t offset_;
  std::int64_t reach_ = 0;  ///< The most that all the axes add.
  std::vector<Step> steps_;
};

}  // namespace tilecl::detail
