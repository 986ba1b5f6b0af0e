#include "host/core/rank_map.hpp"

#include <algorithm>

namespace tilecl::detail {

void RankMap::set(Stretch stretch, int rank) {
  if (stretch.begin >= stretch.end) return;
  const int after = at(stretch.end).rank;
  starts_.erase(starts_.lower_bound(stretch.begin), starts_.upper_bound(stretch.end));
  if (stretch.begin == 0 || at(stretch.begin - 1).rank != rank) starts_[stretch.begin] = rank;
  if (after != rank) starts_[stretch.end] = after;
}

RankMap::Entry RankMap::at(std::int64_t item) const {
  const auto next = starts_.upper_bound(item);
  const auto [begin, rank] = *std::prev(next);
  return {{begin, next == starts_.end() ? INT64_MAX : next->first}, rank};
}

std::vector<RankMap::Entry> RankMap::within(Stretch stretch) const {
  std::vector<Entry> entries;
  for (std::int64_t begin = stretch.begin; begin < stretch.end;) {
    const Entry entry = at(begin);
    const std::int64_t end = std::min(entry.stretch.end, stretch.end);
    if (entry.rank != no_rank) entries.push_back({{begin, end}, entry.rank});
    begin = end;
  }
  return entries;
}

bool RankMap::has_any(Stretch stretch) const {
  const Entry first = at(stretch.begin);
  return stretch.begin < stretch.end && (first.rank != no_rank || first.stretch.end < stretch.end);
}

bool RankMap::has_gap(Stretch stretch) const {
  for (std::int64_t item = stretch.begin; item < stretch.end; item = at(item).stretch.end) {
    if (at(item).rank == no_rank) return true;
  }
  return false;
}

}  // namespace tilecl::detail
