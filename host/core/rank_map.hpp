#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "host/core/interval.hpp"

namespace tilecl::detail {

inline constexpr int no_rank = -1;

struct Deal;

/// A rank for each item of a storage. A deal takes constant room, and only the changes to it are listed.
class RankMap {
 public:
  RankMap() = default;
  /// The items of `left_out` get no rank.
  explicit RankMap(const Deal& deal, int left_out = no_rank);

  void set(Interval interval, int rank);
  /// An interval with one rank around the item. Outside a deal it is the longest.
  Holding at(std::int64_t item) const;
  /// The parts of the interval that have a rank.
  std::vector<Holding> within(Interval interval = {0, INT64_MAX}) const;
  /// It is null unless the map is a deal, and has not changed since.
  const Deal* as_deal() const;
  bool has_any(Interval interval) const;
  /// Whether some item of the interval has no rank.
  bool has_gap(Interval interval) const;

 private:
  static constexpr int as_dealt = -2;

  int listed_at(std::int64_t item) const { return std::prev(starts_.upper_bound(item))->second; }

  std::map<std::int64_t, int> starts_{{0, no_rank}};  ///< Neighbours differ.
  std::shared_ptr<const Deal> deal_;
  int left_out_ = no_rank;
};

}  // namespace tilecl::detail
