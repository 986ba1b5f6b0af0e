#include "host/core/rank_map.hpp"

#include <algorithm>

#include "host/core/deal.hpp"

namespace tilecl::detail {

RankMap::RankMap(const Deal& deal, int left_out) : deal_(std::make_shared<Deal>(deal)), left_out_(left_out) {
  set({0, deal.parts.extent}, as_dealt);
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
  if (rank != as_dealt) return {{begin, end}, rank};
  const Holding dealt = deal_->at(item);
  return {{std::max(begin, dealt.interval.begin), std::min(end, dealt.interval.end)},
          dealt.rank == left_out_ ? no_rank : dealt.rank};
}

const Deal* RankMap::as_deal() const {
  const bool is_unchanged = starts_.size() == 2 && starts_.begin()->second == as_dealt &&
                            *starts_.rbegin() == decltype(starts_)::value_type(deal_->parts.extent, no_rank);
  return is_unchanged ? deal_.get() : nullptr;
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

}  // namespace tilecl::detail
