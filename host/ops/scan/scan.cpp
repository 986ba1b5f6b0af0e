#include <algorithm>
#include <tilecl/elementwise.hpp>
#include <tilecl/reshape.hpp>
#include <tilecl/scan.hpp>

#include "host/codegen/vendor_paths.hpp"
#include "host/core/shape.hpp"
#include "host/driver/fold_pass.hpp"
#include "host/driver/tuning.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/ops/reduce/reducers.hpp"
#include "host/ops/user/program.hpp"
#include "host/passes/scan_pass.hpp"
#include "host/passes/spans.hpp"
#include "host/passes/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl {

using namespace detail;

namespace {

struct Scanner {
  std::string preamble;
  std::int64_t state_bytes = 0;
  std::vector<const UserFunction*> helpers{};
};

/// Launches the kernels of one scan.
class ScanLauncher {
 public:
  ScanLauncher(const Scanner& scanner, bool is_exclusive, const PackWork& work, std::size_t axis)
      : scanner_(scanner), is_exclusive_(is_exclusive), work_(work), axis_(axis) {}

  ScanKernels kernels() const {
    return {scanner_.state_bytes,
            std::bind_front(work_.row_axis ? &ScanLauncher::down_columns : &ScanLauncher::along_rows, this),
            std::bind_front(&ScanLauncher::scan_states, this)};
  }

 private:
  KernelRecipe recipe(std::string_view name, Define define) const {
    return {.name = name,
            .defines = {{"EXCLUSIVE", is_exclusive_ ? 1 : 0},
                        {"IS_EXACT", is_inexact(work_.expression.dtype()) ? 0 : 1},
                        define},
            .preamble = scanner_.preamble,
            .helpers = scanner_.helpers};
  }

  void along_rows(PackTile& tile, const runtime::Buffer& earlier, const runtime::Buffer& later) const {
    const bool has_rows = axis_ > 0;
    const std::int64_t state = scanner_.state_bytes;
    run_spans(tile, {.recipe = recipe("scan/scan", {"ROWS", has_rows ? 1 : 0}),
                     .aggregate_bytes = has_rows ? 2 * std::max<std::int64_t>(state, 4) : state,
                     .held_bytes = state,
                     .row_packs = has_rows ? divide_up(tile.box.extents[axis_], tile.form.lanes) : 0,
                     .rest = {earlier, later}});
  }

  void down_columns(PackTile& tile, const runtime::Buffer& earlier, const runtime::Buffer& later) const {
    enum Phase { totals_phase, carries_phase, results_phase };
    // One work-item carries a column down all its splits.
    constexpr std::int64_t most_splits = 2048;
    const runtime::Tuning& tuning = tile.device.tuning();
    const std::int64_t group = group_size(tile.device, tuning[tunables::map_group]);
    const std::int64_t rows = tile.box.extents[axis_];
    const std::int64_t outputs = tile.form.row_items(tile.box.extents);
    const std::int64_t workers = static_cast<std::int64_t>(tile.device.description().compute_units) *
                                 tuning[tunables::scan_groups_per_unit] * group;
    const std::int64_t wanted =
        std::min({workers / tile.packs(), rows / (4 * tuning[tunables::fold_least_steps]), most_splits,
                  tile.engine.plan().chunk_bytes() / (outputs * scanner_.state_bytes)});
    const std::int64_t share = divide_up(rows, std::max<std::int64_t>(wanted, 1));
    const std::int64_t splits = divide_up(rows, share);
    const runtime::Buffer totals =
        splits > 1 ? tile.device.allocate(splits * outputs * scanner_.state_bytes) : nullptr;
    const std::int64_t unroll =
        unroll_for(tile.form, tile.expression(), tuning[tunables::fold_loads], tuning);
    for (int phase = splits > 1 ? totals_phase : results_phase; phase <= results_phase; ++phase) {
      tile.launch(
          recipe("scan/scan_columns", {"UNROLL", unroll}),
          divide_up(phase == carries_phase ? outputs : splits * tile.packs(), group), group,
          {Uint(phase), Uint(tile.packs()), Uint(rows), Uint(share), Uint(outputs), totals, earlier, later});
    }
  }

  void scan_states(runtime::Device& device, const runtime::Buffer& states, std::int64_t rows,
                   std::int64_t columns) const {
    const std::int64_t group = group_size(device, device.tuning()[tunables::map_group]);
    launch_kernel(device,
                  {.name = "scan/scan_states",
                   .value_type = work_.expression.dtype(),
                   .preamble = scanner_.preamble,
                   .helpers = scanner_.helpers},
                  grid_of(divide_up(columns, group), group), {Uint(rows), Uint(columns), states});
  }

  const Scanner& scanner_;
  bool is_exclusive_;
  const PackWork& work_;
  std::size_t axis_;
};

/// The order in which the input holds its axes, unless too few items lie side by side across the scanned one.
std::vector<std::size_t> scan_order(const Expression& expression, std::size_t axis) {
  constexpr std::int64_t fewest_columns = 8;
  std::vector<std::size_t> order = memory_order(expression);
  const auto place = std::ranges::find(order, axis);
  std::int64_t columns = 1;
  std::for_each(place + 1, order.end(), [&](std::size_t later) { columns *= expression.shape[later]; });
  if (columns < fewest_columns || expression.shape[axis] == 1) std::rotate(place, place + 1, order.end());
  return order;
}

/// The result is stored in the order in which it is scanned, and is a view of that.
Array scanned(std::string_view name, const Array& x, const ScanOptions& options, const Scanner& scanner) {
  const Array items = options.axis ? x : reshape(x, {x.size()});
  const std::size_t axis = normal_axis(name, options.axis.value_or(0), items.shape().size());
  const std::shared_ptr<Engine>& engine = engine_of(x);
  return engine->locked([&] {
    PackWork work{expression_of(items), {}, std::make_shared<Storage>(engine, x.dtype(), x.size())};
    const std::vector<std::size_t> order = scan_order(work.expression, axis);
    Domain domain{items.shape(), {}, std::vector<bool>(order.size())};
    const Layout layout = counting(items.shape(), order, domain.reduced, false);
    for (const Input& input : work.expression.inputs) domain.layouts.push_back(input.layout);
    domain.layouts.push_back(layout);
    domain.reduced[axis] = true;

    work.domain = collapse(domain, order);
    if (items.shape()[axis] == 1) {
      work.domain.extents.push_back(1);
      work.domain.reduced.push_back(true);
      for (Layout& operand : work.domain.layouts) operand.strides.push_back(0);
    }

    // Sixteen lanes of a large state take very long to compile.
    if (scanner.state_bytes > 8) work.lanes = {2};
    const std::vector<bool>& marks = work.domain.reduced;
    const std::size_t along = std::find(marks.begin(), marks.end(), true) - marks.begin();
    if (along + 1 < marks.size()) {
      work.row_axis = along;
      work.scratch_bytes = scanner.state_bytes;
    }
    work.preamble = scanner.preamble;
    scan_tiles(engine, work, along, ScanLauncher(scanner, options.exclusive, work, along).kernels());
    return make_array(engine, Expression::load(items.shape(), {work.target, layout}));
  });
}

Array extremes(std::string_view name, const Array& x, const ScanOptions& options, bool largest) {
  const Array items = astype(x, options.dtype.value_or(x.dtype()));
  if (is_half(items.dtype()))
    return cast(extremes(name, items, {options.axis, DType::float32, options.exclusive}, largest),
                items.dtype());
  // The identity of a minimum of bytes is no bool.
  if (items.dtype() == DType::boolean)
    return cast(extremes(name, items, {options.axis, DType::uint8, options.exclusive}, largest),
                DType::boolean);
  return scanned(name, items, options,
                 {reducer_source("extreme", items.dtype(), items.dtype(), {.largest = largest}),
                  item_bytes(items.dtype())});
}

Array totals(std::string_view name, const Array& x, const ScanOptions& options, bool multiplies) {
  if (const DType wanted = options.dtype.value_or(x.dtype()); is_half(wanted))
    return cast(totals(name, cast(x, wanted), {options.axis, DType::float32, options.exclusive}, multiplies),
                wanted);
  const Array items = options.dtype ? astype(x, *options.dtype) : widened(x);
  const DType dtype = items.dtype();
  if (dtype == DType::boolean) return extremes(name, items, options, !multiplies);
  // The state of scaled_product.h has an exponent too.
  const bool is_scaled = multiplies && is_inexact(dtype);
  const std::int64_t bytes = is_scaled ? 2 * std::max<std::int64_t>(item_bytes(dtype), 8)
                                       : std::max<std::int64_t>(item_bytes(dtype), 4);
  return scanned(name, items, options,
                 {reducer_source(is_scaled    ? "scaled_product"
                                 : multiplies ? "product"
                                              : "sum",
                                 dtype, dtype, {}),
                  bytes});
}

}  // namespace

Array cumsum(const Array& x, const ScanOptions& options) { return totals("cumsum", x, options, false); }

Array cumprod(const Array& x, const ScanOptions& options) { return totals("cumprod", x, options, true); }

Array cummin(const Array& x, const ScanOptions& options) { return extremes("cummin", x, options, false); }

Array cummax(const Array& x, const ScanOptions& options) { return extremes("cummax", x, options, true); }

Array scan(const Array& x, const Operator& operation, const ScanOptions& options) {
  const Array items = astype(x, options.dtype.value_or(x.dtype()));
  if (is_half(items.dtype()))
    return cast(scan(items, operation, {options.axis, DType::float32, options.exclusive}), items.dtype());
  const OperatorFunctions functions = functions_of(operation, items);
  return scanned(
      "scan", items, options,
      {operator_preamble(functions), item_bytes(items.dtype()), {functions.combine, functions.identity}});
}

}  // namespace tilecl
