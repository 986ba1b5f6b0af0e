#pragma once

#include "host/job/language/interpreter.hpp"
#include "host/job/run/steps.hpp"

namespace tilecl::detail {

/// Finds out whether anything in a kernel's step depends on the size of its blocks.
class BlockDependence {
 public:
  /// The arrays are still whole.
  BlockDependence(const KernelStep& step, Interpreter& interpreter);

  /// The arrays stand for a block.
  bool exists() const;
  /// Whether each block may have a build of its own.
  bool reaches_defines() const;

 private:
  void find_sizes(const Syntax& syntax);
  bool mentions_cut_array(const Syntax& syntax, bool or_start = false) const;

  const KernelStep& step_;
  Interpreter& interpreter_;
  /// The expressions that measure a cut array, each with its value for the whole one.
  std::vector<std::pair<const Syntax*, std::string>> sizes_;
  bool has_computed_size_ = false;
};

}  // namespace tilecl::detail
