#include "host/core/deal.hpp"

#include <algorithm>
#include <boost/range/irange.hpp>
#include <cmath>
#include <numeric>

namespace tilecl::detail {

Dealer::Dealer(const std::vector<double>& rates) : rates_before_(rates.size() + 1), round_robin_(rates) {
  std::partial_sum(rates.begin(), rates.end(), rates_before_.begin() + 1);
}

std::int64_t Dealer::start_of(int rank, std::int64_t count) const {
  const double start = std::ceil(static_cast<double>(count) * rates_before_[rank] / rates_before_.back());
  return rank + 1 == std::ssize(rates_before_) ? count : std::min(static_cast<std::int64_t>(start), count);
}

int Dealer::owner_in_runs(std::int64_t turn, std::int64_t count) {
  if (const Interval run = run_of(latest_owner_, count); turn < run.begin || turn >= run.end) {
    const auto ranks = boost::irange(static_cast<int>(rates_before_.size()) - 1);
    latest_owner_ = *std::partition_point(ranks.begin(), ranks.end(),
                                          [&](int rank) { return start_of(rank + 1, count) <= turn; });
  }
  return latest_owner_;
}

int Deal::owner(std::int64_t part) const {
  return order == Order::rounds ? dealer->owner_in_rounds(part) : dealer->owner_in_runs(part, parts.count);
}

std::vector<std::int64_t> Deal::parts_of(int rank) const {
  if (order == Order::rounds) return dealer->turns_in_rounds(rank, parts.count);
  const Interval run = dealer->run_of(rank, parts.count);
  std::vector<std::int64_t> numbers(run.end - run.begin);
  std::iota(numbers.begin(), numbers.end(), run.begin);
  return numbers;
}

std::vector<Interval> Deal::items_of(int rank) const {
  std::vector<Interval> items;
  for (const std::int64_t number : parts_of(rank)) {
    const Interval part = parts[number];
    if (items.empty() || items.back().end != part.begin) items.push_back(part);
    items.back().end = part.end;
  }
  return items;
}

Holding Deal::at(std::int64_t item) const {
  const std::int64_t part = parts.part_of(item);
  const int rank = owner(part);
  if (order == Order::rounds) return {parts[part], rank};
  const Interval run = dealer->run_of(rank, parts.count);
  return {{parts.edge(run.begin), parts.edge(run.end)}, rank};
}

}  // namespace tilecl::detail
