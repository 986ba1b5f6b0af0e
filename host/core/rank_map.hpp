#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace tilecl::detail {

/// Items of a storage, from `begin` up to `end`.
struct Interval {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

inline constexpr int no_rank = -1;

/// A rank for each item of a storage.
class RankMap {
 public:
  struct Entry {
    Interval interval;
    int rank;
  };

  void set(Interval interval, int rank);
  /// The longest interval with one rank around the item.
  Entry at(std::int64_t item) const;
  /// The parts of the interval that have a rank.
  std::vector<Entry> within(Interval interval) const;
  bool has_any(Interval interval) const;
  /// Whether some item of the interval has no rank.
  bool has_gap(Interval interval) const;

 private:
  std::map<std::int64_t, int> starts_{{0, no_rank}};  ///< Neighbours differ.
};

}  // namespace tilecl::detail
