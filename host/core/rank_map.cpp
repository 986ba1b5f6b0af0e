#include "host/core/rank_map.hpp"

#include <algorithm>

namespace tilecl::detail {

void RankMap::set(Interval interval, int rank) {
  if (interval.begin >= interval.end) return;
  const int after = at(interval.end).rank;
  starts_.erase(starts_.lower_bound(interval.begin), starts_.upper_bound(interval.end));
  if (interval.begin == 0 || at(interval.begin - 1).rank != rank) starts_[interval.begin] = rank;
  if (after != rank) starts_[interval.end] = after;
}

RankMap::Entry RankMap::at(std::int64_t item) const {
  const auto next = starts_.upper_bound(item);
  const auto [begin, rank] = *std::prev(next);
  return {{begin, next == starts_.end() ? INT64_MAX : next->first}, rank};
}

std::vector<RankMap::Entry> RankMap::within(Interval interval) const {
  std::vector<Entry> entries;
  for (std::int64_t begin = interval.begin; begin < interval.end;) {
    const Entry entry = at(begin);
    const std::int64_t end = std::min(entry.interval.end, interval.end);
    if (entry.rank != no_rank) entries.push_back({{begin, end}, entry.rank});
    begin = end;
  }
  return entries;
}

bool RankMap::has_any(Interval interval) const {
  const Entry first = at(interval.begin);
  return interval.begin < interval.end && (first.rank != no_rank || first.interval.end < interval.end);
}

bool RankMap::has_gap(Interval interval) const {
  for (std::int64_t item = interval.begin; item < interval.end; item = at(item).interval.end) {
    if (at(item).rank == no_rank) return true;
  }
  return false;
}

}  // namespace tilecl::detail
