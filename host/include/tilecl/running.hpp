#pragma once

#include <memory>
#include <ranges>
#include <tilecl/create.hpp>
#include <tilecl/group.hpp>

namespace tilecl {

/// The count, mean, variance and extremes of a stream that arrives in pieces, in constant memory.
/// The figures may be read at any time. As with mean() and max(), a NaN makes them NaN.
class TILECL_API RunningStatistics {
 public:
  /// Pieces may have any shape, and `dtype` or a type that promotes to it.
  RunningStatistics(const Context& context, DType dtype);
  /// Also keeps a histogram. The bins need a range or their edges.
  RunningStatistics(const Context& context, DType dtype, const Bins& bins);
  RunningStatistics(RunningStatistics&&) = default;
  RunningStatistics& operator=(RunningStatistics&&) = default;

  Context context() const;

  /// Returns without waiting for the device. If it fails halfway, later calls are errors.
  void push(const Array& piece);
  template <std::ranges::contiguous_range Items>
  void push(const Items& items) {
    push(array(context(), items));
  }

  std::int64_t count() const;
  double mean() const;
  /// The divisor is the count less `ddof`.
  double variance(double ddof = 0) const;
  /// Exact, in the stream's kind of number. Without items, they are errors.
  Number min() const;
  Number max() const;
  /// An error if no bins were given.
  Histogram histogram() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace tilecl
