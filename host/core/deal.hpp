#pragma once

#include <vector>

#include "host/core/partition.hpp"
#include "host/core/round_robin.hpp"

namespace tilecl::detail {

/// Gives turns to ranks in proportion to their rates, either round by round or as one run for each rank.
class Dealer {
 public:
  explicit Dealer(const std::vector<double>& rates);

  int owner_in_rounds(std::int64_t turn) { return static_cast<int>(round_robin_.owner(turn)); }
  /// Those of the first `count` turns that the rank gets.
  std::vector<std::int64_t> turns_in_rounds(int rank, std::int64_t count) {
    return round_robin_.turns_of(rank, count);
  }

  int owner_in_runs(std::int64_t turn, std::int64_t count);
  Interval run_of(int rank, std::int64_t count) const {
    return {start_of(rank, count), start_of(rank + 1, count)};
  }

 private:
  std::int64_t start_of(int rank, std::int64_t count) const;

  std::vector<double> rates_before_;  ///< The sum over the ranks before each, and last over all.
  WeightedRoundRobin round_robin_;
  int latest_owner_ = 0;  ///< Nearly all questions are about a rank's own run, which spares their search.
};

/// Which rank has which part of a line of items. A rank finds its own parts without looking at the others'.
struct Deal {
  enum class Order { rounds, runs };

  Dealer* dealer;
  Order order;
  Partition parts;

  int owner(std::int64_t part) const;
  std::vector<std::int64_t> parts_of(int rank) const;
  /// The rank's items, with neighbouring parts joined.
  std::vector<Interval> items_of(int rank) const;
  /// The part that has the item, or in runs all its owner's parts.
  Holding at(std::int64_t item) const;
};

}  // namespace tilecl::detail
