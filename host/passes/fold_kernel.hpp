#pragma once

#include "host/codegen/parameters.hpp"
#include "host/core/reducer.hpp"
#include "host/passes/fold_plan.hpp"
#include "runtime/device.hpp"

namespace tilecl::detail {

/// Where a kernel leaves its outputs: as states if there is a buffer for them, otherwise finished.
struct FoldTarget {
  runtime::Buffer states{};
  runtime::Buffer results{};
  std::int64_t first = 0;  ///< Where in that buffer they start.
};

/// The kernels that reduce an expression, for one domain on one device.
class FoldKernel {
 public:
  FoldKernel(runtime::Device& device, const Expression& expression, const Domain& domain,
             const Reducer& reducer);

  const KernelForm& form() const { return form_; }
  std::int64_t outputs(const Shape& extents) const;
  FoldGrid grid(const Shape& extents, std::int64_t buffer_bytes) const;

  /// Leaves grid.splits states for each output. Only with one split may it finish them.
  void launch(const Shape& extents, const FoldGrid& grid, std::span<const Binding> bindings,
              const FoldTarget& target, bool on_side_queue = false) const;
  /// Merges each output's partial states, after its state in `earlier` if that is given.
  void merge(std::int64_t outputs, std::int64_t splits, const runtime::Buffer& partials,
             const runtime::Buffer& earlier, const FoldTarget& target) const;

 private:
  std::int64_t slots(const Shape& extents) const;
  std::int64_t steps(const Shape& extents) const;
  void add_target(runtime::Arguments& arguments, const FoldTarget& target) const;

  runtime::Device& device_;
  const Expression& expression_;
  const Reducer& reducer_;
  bool columns_;
  KernelForm form_;
  std::int64_t group_;
  std::int64_t unroll_;
  std::int64_t states_;  ///< Accumulators of a work-item.
};

}  // namespace tilecl::detail
