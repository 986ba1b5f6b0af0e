#pragma once

#include "host/codegen/generator.hpp"

namespace tilecl::detail {

/// More outputs than this are merged and finished on the device.
inline constexpr std::int64_t most_host_outputs = 32;
/// Of the reducers in one kernel; kernels/reduce/rows.cl has as many.
inline constexpr int most_stages = 4;

/// Reductions over the same axes of one index space, and element-wise outputs beside them.
struct Fold {
  /// Its axes are taken in `order`. The first `stored` outputs are stored in C order, and each of the others
  /// has a reducer. The targets are left null.
  Fold(Expression items, const std::vector<bool>& reduced, const std::vector<std::size_t>& order,
       std::vector<StagedReducer> staged, std::size_t stored = 0);

  Expression expression;  ///< Its last input gives the items' positions, if a reducer takes them.
  Domain domain;  ///< It has the layouts of the inputs, targets and imprints, and the results' numbers.
  std::vector<StagedReducer> reducers;
  std::vector<std::shared_ptr<Storage>> targets;

  const Reducer& reducer(std::size_t number) const { return *reducers[number].reducer; }
  const Layout& numbers() const { return domain.layouts.back(); }
  /// Of the largest state.
  std::int64_t state_bytes() const;

  /// Whether a pack holds several outputs' items, and not several items of one output.
  bool reduces_columns() const;
  /// Its axes and roles, without the lanes.
  KernelForm form() const;
  /// Whether it reduces many rows, each of which one group can take.
  bool has_short_rows() const;
  /// Whether it reduces columns, and reads every input many times, as the program was written.
  bool is_of_pairs() const;
  /// Whether the two combine the items of a tile in the same order, and so give the same bits.
  bool combines_like(const Fold& other) const;
};

}  // namespace tilecl::detail
