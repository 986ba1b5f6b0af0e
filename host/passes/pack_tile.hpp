#pragma once

#include "host/codegen/launch.hpp"
#include "host/driver/tile.hpp"
#include "host/graph/node.hpp"

namespace tilecl::detail {

struct PackWork {
  Expression expression;
  Domain domain;  ///< Its layouts are the inputs', and then the target's.
  std::shared_ptr<Storage> target{};
  /// The kernel counts rows along this axis, and packs along the others. Tiles then follow each other down
  /// the rows. Without it, all axes are packs.
  std::optional<std::size_t> row_axis{};
  bool keeps_rows_whole = false;
  LaneRule lanes{};
  std::int64_t scratch_bytes = 0;  ///< In one buffer for each item, or with `row_axis` for each column.
  std::string_view preamble{};     ///< The kernel's, if it depends on the call. It is a part of the plan.
};

/// Work on the expression's items in C order, which a target holds in that order too.
PackWork in_c_order(Expression expression, std::shared_ptr<Storage> target = nullptr);

/// How the groups of a kernel that walks packs share them.
struct PackGrid {
  std::int64_t group = 1;
  std::int64_t unroll = 1;
  std::int64_t share = 1;
  std::int64_t spans = 1;
};

/// One tile, during its turn.
class PackTile {
 public:
  PackTile(Engine& engine, runtime::Device& device, const PackWork& work, const KernelForm& form,
           const Box& box);

  Engine& engine;
  runtime::Device& device;
  const KernelForm& form;
  const Box& box;

  const Expression& expression() const { return work_.expression; }
  std::int64_t packs() const { return form.row_packs(box.extents); }
  /// Spans as short as a map's.
  PackGrid map_grid() const;
  /// Few, long spans that still fill the device.
  PackGrid fold_grid(std::int64_t group, std::int64_t groups_per_unit, std::int64_t most_spans) const;

  /// As launch_kernel(), and the expression's parameters follow `arguments`.
  void launch(KernelRecipe recipe, std::int64_t groups, std::int64_t group, Arguments arguments);
  /// For a kernel whose parameters start with `packs` and `span_size`, and that gets UNROLL.
  void launch(KernelRecipe recipe, const PackGrid& grid, const Arguments& rest);
  /// Puts the target in its place and ends the leases, which makes room for further passes.
  void release();

 private:
  const PackWork& work_;
  Tile tile_;
  std::vector<Binding> bindings_;
  bool is_bound_ = false;
};

}  // namespace tilecl::detail
