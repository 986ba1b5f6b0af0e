#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "host/core/ownership.hpp"

namespace tilecl::detail {

inline constexpr int no_rank = -1;

/// A rank for each item of a storage. An ownership takes constant room, and only changes are listed.
class RankMap {
 public:
  RankMap() = default;
  /// The items of `left_out` get no rank.
  explicit RankMap(const Ownership& owners, int left_out = no_rank);

  void set(Interval interval, int rank);
  /// An interval with one rank around the item. Outside the ownership it is the longest.
  Holding at(std::int64_t item) const;
  /// The parts of the interval that have a rank.
  std::vector<Holding> within(Interval interval = {0, INT64_MAX}) const;
  bool has_any(Interval interval) const;
  /// Whether some item of the interval has no rank.
  bool has_gap(Interval interval) const;
  /// The owners of the first `size` items, with each gap given to a neighbour. They end before the first gap
  /// that is longer than `longest_gap`.
  std::optional<Ownership> without_gaps(std::int64_t size, std::int64_t longest_gap) const;

 private:
  static constexpr int as_owned = -2;

  int listed_at(std::int64_t item) const { return std::prev(starts_.upper_bound(item))->second; }

  std::map<std::int64_t, int> starts_{{0, no_rank}};  ///< Neighbours differ.
  std::optional<Ownership> owners_;
  int left_out_ = no_rank;
};

}  // namespace tilecl::detail
