#pragma once

#include "host/codegen/parameters.hpp"
#include "host/driver/fold.hpp"
#include "host/driver/fold_plan.hpp"
#include "runtime/device.hpp"

namespace tilecl::detail {

/// Where a kernel leaves a reducer's outputs: as states if there is a buffer for them, otherwise finished.
struct FoldDestination {
  runtime::Buffer states{};
  runtime::Buffer results{};
  std::int64_t first = 0;  ///< Where in that buffer they start.
};

/// The kernels of a fold on one device. `bindings` always holds the inputs and then the targets.
class FoldKernel {
 public:
  FoldKernel(runtime::Device& device, const Fold& fold);

  const KernelForm& form() const { return form_; }
  std::int64_t outputs(const Shape& extents) const;
  FoldGrid grid(const Shape& extents, std::int64_t buffer_bytes) const;

  /// Whether launch() can also do what merge() would.
  bool can_finish(std::int64_t outputs, const FoldGrid& grid) const;
  /// Leaves grid.splits states for each output and reducer. It may finish them if there is one split, or if
  /// can_finish() allows it and the destinations have both buffers.
  void launch(const Shape& extents, const FoldGrid& grid, std::span<const Binding> bindings,
              std::span<const FoldDestination> destinations, bool on_side_queue = false) const;
  /// Finishes whole short rows, stage by stage, and then stores the targets.
  void launch_rows(const Shape& extents, std::span<const Binding> bindings,
                   std::span<const FoldDestination> destinations) const;
  /// Merges each output's partial states, after its state in `earlier` if that is given.
  void merge(std::size_t reducer, std::int64_t outputs, std::int64_t splits, const runtime::Buffer& partials,
             const runtime::Buffer& earlier, const FoldDestination& destination) const;

 private:
  std::int64_t slots(const KernelForm& form, const Shape& extents) const;
  std::int64_t steps(const Shape& extents) const;
  /// The form with what one tile allows: ties, and staging, patches or more lanes. None of them changes the
  /// order of combining.
  KernelForm form_for(const Shape& extents, const FoldGrid& grid, std::span<const Binding> bindings) const;
  std::int64_t lanes_for(const Shape& extents, const FoldGrid& grid) const;
  std::uint32_t turned_inputs(const FoldGrid& grid, std::span<const Binding> bindings) const;
  bool is_exact() const { return fold_.reducer(0).is_exact(); }
  /// That a work-item should have in flight.
  std::int64_t loads() const;
  std::int64_t batch_steps() const;
  /// The work-items that share one output's partial states.
  std::int64_t mergers(std::int64_t splits) const;
  /// Completes the recipe and the arguments, and launches.
  void run(KernelRecipe recipe, const KernelForm& form, const runtime::Grid& grid, Arguments& arguments,
           const Shape& extents, std::span<const Binding> bindings,
           std::span<const FoldDestination> destinations) const;

  runtime::Device& device_;
  const Fold& fold_;
  bool columns_;
  KernelForm form_;
  std::int64_t group_;
  std::int64_t states_;  ///< Accumulators of a work-item, for each reducer.
  std::int64_t
      most_unroll_;  ///< The order of combining follows it, so that the expression has no say in that.
};

}  // namespace tilecl::detail
