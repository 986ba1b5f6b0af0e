#include "host/core/ownership.hpp"

#include <algorithm>
#include <map>

namespace tilecl::detail {

struct Ownership::List {
  std::vector<Holding> holdings;
  std::map<int, std::vector<Interval>> by_rank;
};

Ownership::Ownership(std::vector<Holding> holdings) : extent_(holdings.back().interval.end) {
  const auto list = std::make_shared<List>();
  for (const auto& [interval, rank] : holdings) list->by_rank[rank].push_back(interval);
  list->holdings = std::move(holdings);
  base_ = list;
}

Ownership Ownership::through(Projection view) const {
  // A loop may take a view of its last result without end, so a long chain becomes a list.
  constexpr std::size_t most_views = 8;
  Ownership seen = *this;
  seen.extent_ = view.size();
  seen.views_.push_back(std::move(view));
  if (seen.views_.size() <= most_views) return seen;
  std::vector holdings{seen.at(0)};
  while (holdings.back().interval.end < seen.extent_)
    holdings.push_back(seen.at(holdings.back().interval.end));
  return Ownership(std::move(holdings));
}

bool Ownership::keeps_to(Grain grain) const {
  if (const Deal* deal = as_deal()) return deal->parts.count == 1 || deal->parts.cuts_at_multiples(grain.row);
  return !views_.empty() && views_.back().grain().keeps_to(grain);
}

Interval Ownership::seen_through_views(Interval items) const {
  for (const Projection& view : views_) items = {view.first_from(items.begin), view.first_from(items.end)};
  return items;
}

Holding Ownership::at(std::int64_t item) const {
  for (std::size_t view = views_.size(); view-- > 0;) item = views_[view].address_of(item);
  const Deal* deal = std::get_if<Deal>(&base_);
  const auto ends_before = [item](const Holding& holding) { return holding.interval.end <= item; };
  const Holding held = deal != nullptr
                           ? deal->at(item)
                           : *std::ranges::partition_point(std::get<1>(base_)->holdings, ends_before);
  return {seen_through_views(held.interval), held.rank};
}

std::vector<Interval> Ownership::items_of(int rank) const {
  std::vector<Interval> of_base;
  if (const Deal* deal = std::get_if<Deal>(&base_)) {
    of_base = deal->items_of(rank);
  } else if (const auto& by_rank = std::get<1>(base_)->by_rank; by_rank.contains(rank)) {
    of_base = by_rank.at(rank);
  }
  std::vector<Interval> items;
  for (const Interval& held : of_base) {
    const Interval seen = seen_through_views(held);
    if (seen.begin == seen.end) continue;
    if (items.empty() || items.back().end != seen.begin) items.push_back(seen);
    items.back().end = seen.end;
  }
  return items;
}

}  // namespace tilecl::detail
