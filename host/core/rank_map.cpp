#include "host/core/rank_map.hpp"

#include <algorithm>
#include <utility>

namespace tilecl::detail {

RankMap::RankMap(const Ownership& owners, int left_out) : owners_(owners), left_out_(left_out) {
  set({0, owners.extent()}, as_owned);
}

void RankMap::set(Interval interval, int rank) {
  if (interval.begin >= interval.end) return;
  const int after = listed_at(interval.end);
  starts_.erase(starts_.lower_bound(interval.begin), starts_.upper_bound(interval.end));
  if (interval.begin == 0 || listed_at(interval.begin - 1) != rank) starts_[interval.begin] = rank;
  if (after != rank) starts_[interval.end] = after;
}

Holding RankMap::at(std::int64_t item) const {
  const auto next = starts_.upper_bound(item);
  const auto [begin, rank] = *std::prev(next);
  const std::int64_t end = next == starts_.end() ? INT64_MAX : next->first;
  if (rank != as_owned) return {{begin, end}, rank};
  const Holding owned = owners_->at(item);
  return {{std::max(begin, owned.interval.begin), std::min(end, owned.interval.end)},
          owned.rank == left_out_ ? no_rank : owned.rank};
}

std::vector<Holding> RankMap::within(Interval interval) const {
  std::vector<Holding> entries;
  for (std::int64_t begin = interval.begin; begin < interval.end;) {
    const Holding entry = at(begin);
    const std::int64_t end = std::min(entry.interval.end, interval.end);
    if (entry.rank != no_rank) entries.push_back({{begin, end}, entry.rank});
    begin = end;
  }
  return entries;
}

bool RankMap::has_any(Interval interval) const {
  for (std::int64_t item = interval.begin; item < interval.end;) {
    const Holding entry = at(item);
    if (entry.rank != no_rank) return true;
    item = entry.interval.end;
  }
  return false;
}

bool RankMap::has_gap(Interval interval) const {
  for (std::int64_t item = interval.begin; item < interval.end; item = at(item).interval.end) {
    if (at(item).rank == no_rank) return true;
  }
  return false;
}

std::optional<Ownership> RankMap::without_gaps(std::int64_t size, std::int64_t longest_gap) const {
  std::vector<Holding> holdings;
  std::int64_t end = 0;
  for (const auto& [interval, rank] : within({0, size})) {
    if (interval.begin - end > longest_gap) break;
    holdings.push_back({{std::exchange(end, interval.end), interval.end}, rank});
  }
  if (holdings.empty()) return std::nullopt;
  if (size - end <= longest_gap) holdings.back().interval.end = size;
  return Ownership(std::move(holdings));
}

}  // namespace tilecl::detail
