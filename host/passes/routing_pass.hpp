#pragma once

#include "host/passes/window_pass.hpp"

// Routes keys to their windows of a table, once. Each tile of keys is sorted by window, and a window's turn
// takes its piece of every tile. So the keys and the table cross to the devices a fixed number of times,
// however many windows there are. Call it under the engine's lock.
namespace tilecl::detail {

/// What routing needs of the operations above it.
struct Router {
  /// Gives the number of each key's part, as integers.
  using Classify = std::function<Array(const Array& keys)>;
  /// `parts` are windows, or runs of windows where there are too many.
  std::function<Classify(const Windows& parts)> classifier;
  /// Sorts two or more lines of a tile stably by the first, which holds integers.
  std::function<void(std::vector<Array>& lines)> sort;
};

/// `lines` are the keys, and any values that go with them.
using VisitWindow = std::function<void(const std::vector<Array>& lines, Window window)>;
/// Visits each window once, with those items of the lines whose keys lie in it, in their order.
void for_each_routed(const Router& router, const std::vector<Array>& lines, const Windows& windows,
                     const VisitWindow& visit);

using ComputeInWindow = std::function<Array(const Array& keys, Window window)>;
/// The table, if `compute` gives a window's items from the keys that lie in it. The range starts at 0.
Array routed_table(const Router& router, const Array& keys, const Windows& windows, DType dtype,
                   const ComputeInWindow& compute);
/// An answer for each key of a line, if `compute` gives those for the keys that lie in a window.
Array routed_answers(const Router& router, const Array& keys, const Windows& windows, DType dtype,
                     const ComputeInWindow& compute);

}  // namespace tilecl::detail
