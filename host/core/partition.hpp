#pragma once

#include <cstdint>

#include "host/core/interval.hpp"

namespace tilecl::detail {

/// Cuts an extent into parts of about one size. It is a formula, so its cost does not depend on their count.
struct Partition {
  std::int64_t extent = 0;
  std::int64_t count = 1;
  std::int64_t step = 1;    ///< The size of a part. The last one takes the rest instead.
  std::int64_t lead = 0;    ///< The first part is larger by this.
  std::int64_t longer = 0;  ///< So many parts, from the first on, are larger by `extra`.
  std::int64_t extra = 0;
  bool operator==(const Partition&) const = default;

  static Partition in_steps(std::int64_t extent, std::int64_t step);

  /// Where a part starts, or for `count` where the last ends.
  std::int64_t edge(std::int64_t part) const;
  Interval operator[](std::int64_t part) const { return {edge(part), edge(part + 1)}; }
  std::int64_t part_of(std::int64_t item) const;

  /// The same parts, if each position becomes so many.
  Partition scaled(std::int64_t factor) const;
  /// Whether its formula puts every edge between two parts at a multiple of the number.
  bool cuts_at_multiples(std::int64_t of) const;
};

}  // namespace tilecl::detail
