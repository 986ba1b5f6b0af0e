#pragma once

#include <cstdint>

namespace tilecl::detail {

/// Items of a storage, from `begin` up to `end`.
struct Interval {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  bool operator==(const Interval&) const = default;
};

/// Items that one rank has.
struct Holding {
  Interval interval;
  int rank;
};

}  // namespace tilecl::detail
