#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace tilecl::detail {

/// Says which set to try next, so that a search that runs out of time has seen the promising ones. It spreads
/// some trials over the space, and gives the others to the neighbours of fast sets.
class TuneOrder {
 public:
  /// A set has a place in the list of each name.
  explicit TuneOrder(std::vector<std::vector<std::size_t>> sets);

  /// Nothing once all have been tried.
  std::optional<std::size_t> next() const;
  /// A set that has failed has no time.
  void learn(std::size_t set, std::optional<double> seconds);

 private:
  struct Guess {
    bool is_tried = false;
    double nearest;  ///< The distance to a set that has been tried.
    double bound;    ///< The least of a tried set's log time plus a penalty for its distance.
    double weights = 0;
    double weighted_logs = 0;
  };

  std::vector<std::vector<std::size_t>> sets_;
  std::vector<Guess> guesses_;
  std::size_t trials_ = 0;
};

}  // namespace tilecl::detail
