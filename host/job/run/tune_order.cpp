#include "host/job/run/tune_order.hpp"

#include <algorithm>
#include <cmath>

namespace tilecl::detail {
namespace {

constexpr double unknown_guess = 1e9;

/// Any other value of a name is a step away, and one far along its list somewhat more.
double distance_between(const std::vector<std::size_t>& one, const std::vector<std::size_t>& other) {
  double distance = 0;
  for (std::size_t at = 0; at < one.size(); ++at)
    distance += std::sqrt(std::abs(static_cast<double>(one[at]) - static_cast<double>(other[at])));
  return distance;
}

}  // namespace

TuneOrder::TuneOrder(std::vector<std::vector<std::size_t>> sets)
    : sets_(std::move(sets)), guesses_(sets_.size(), {false, unknown_guess, unknown_guess}) {}

std::optional<std::size_t> TuneOrder::next() const {
  constexpr std::size_t first_spread = 8;
  constexpr std::size_t spread_period = 5;
  const bool spreads = trials_ < first_spread || trials_ % spread_period == 0;
  const auto cost = [&](const Guess& guess) {
    if (spreads || guess.weights == 0) return -guess.nearest;
    return guess.bound + guess.weighted_logs / guess.weights / 2;
  };
  std::optional<std::size_t> best;
  for (std::size_t set = 0; set < guesses_.size(); ++set) {
    if (!guesses_[set].is_tried && (!best || cost(guesses_[set]) < cost(guesses_[*best]))) best = set;
  }
  return best;
}

void TuneOrder::learn(std::size_t set, std::optional<double> seconds) {
  constexpr double penalty_of_step = 0.25;
  ++trials_;
  guesses_[set].is_tried = true;
  for (std::size_t other = 0; other < guesses_.size(); ++other) {
    Guess& guess = guesses_[other];
    if (guess.is_tried) continue;
    const double distance = distance_between(sets_[set], sets_[other]);
    guess.nearest = std::min(guess.nearest, distance);
    if (!seconds) continue;
    const double log_time = std::log(*seconds + 1e-9);
    const double weight = std::pow(distance, -4);
    guess.bound = std::min(guess.bound, log_time + penalty_of_step * distance);
    guess.weights += weight;
    guess.weighted_logs += weight * log_time;
  }
}

}  // namespace tilecl::detail
