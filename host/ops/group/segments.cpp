#include "host/ops/group/segments.hpp"

#include <algorithm>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/group.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/driver/agreement.hpp"
#include "host/driver/tuning.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/inference.hpp"
#include "host/graph/reduction.hpp"
#include "host/ops/elementwise/wide_integers.hpp"
#include "host/ops/group/tuning.hpp"
#include "host/ops/index/bad_item.hpp"
#include "host/ops/reduce/reducers.hpp"
#include "host/passes/array_fold_pass.hpp"
#include "host/passes/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl {

using namespace detail;

void detail::close_segments(runtime::Device& device, const Reducer& reducer, DType dtype,
                            const OpenSpans& open) {
  const std::int64_t group =
      group_size(device, device.tuning()[tunables::map_group], 4 + reducer.state_bytes);
  const std::int64_t checked = open.offsets ? open.count : 0;
  const std::int64_t groups = divide_up(
      std::max(open.spans * open.columns, checked / device.tuning()[tunables::fold_least_steps]), group);
  launch_kernel(device, {"group/close_segments", {}, dtype, reducer.preamble},
                grid_of(groups, group, 32.0 * static_cast<double>(open.spans * open.columns + checked)),
                {Uint(groups * group), Uint(open.spans), Uint(open.count), Uint(open.columns),
                 Long(open.rows), open.results, open.states, open.segments, open.offsets, open.is_bad});
}

Offsets::Offsets(std::string_view function, const Array& offsets, const Array& x)
    : function_(function),
      given_(offsets),
      values_(cast(offsets, DType::int64)),
      rows_(x.ndim() > 0 ? x.shape()[0] : 0) {
  check_engine(function, offsets, engine_of(x));
  if (x.ndim() == 0) refuse("{}: x needs at least one axis", function);
  if (offsets.ndim() != 1 || offsets.size() == 0 || kind_of(offsets.dtype()) != Kind::integer) {
    refuse(
        "{}: the offsets have to be a line of integers, one more than there are segments, not {} with shape "
        "{}",
        function, name_of(offsets.dtype()), shape_text(offsets.shape()));
  }
}

void Offsets::check() const {
  // A single offset is compared with itself.
  const std::int64_t shift = std::min<std::int64_t>(segments(), 1);
  const Array starts = values_[Slice{0, values_.size() - shift}];
  const Array ends = values_[Slice{shift}];
  const auto bad = first_holding((starts < 0) | (ends < starts) | (ends > rows_));
  if (!bad) return;
  refuse("{}: the offsets {} and {}, at positions {} and {}, fall or lie outside the {} rows", function_,
         item_text(given_, *bad), item_text(given_, *bad + shift), *bad, *bad + shift, rows_);
}

namespace {

/// Reduces as many segments and columns as one buffer has room for.
class SegmentWindow {
 public:
  /// `rows` has two axes, and its first row has the offset `base`.
  SegmentWindow(const Array& rows, std::int64_t base, const Array& offsets, const Reducer& reducer)
      : rows_(rows),
        base_(base),
        offsets_(offsets),
        reducer_(reducer),
        count_(offsets.size() - 1),
        columns_(rows.shape()[1]) {}

  Array run() {
    if (rows_.size() == 0)
      return make_array(engine_of(rows_),
                        Expression::constant({count_, columns_}, reducer_.host_states(1)->finish(0, 0)));
    whole_storage(offsets_);
    PackWork work = in_c_order(expression_of(rows_));
    if (columns_ > 1) {
      work.domain = {rows_.shape(), {}, {true, false}};
      for (const Input& input : work.expression.inputs) work.domain.layouts.push_back(input.layout);
      work.row_axis = 0;
      work.keeps_rows_whole = true;
      work.lanes = {1};
    }
    return *fold_tiles_into_array(
        engine_of(rows_), work,
        [this](PackTile& tile, std::optional<Array>& totals) { run_tile(tile, totals); },
        [this](const std::vector<Array>& totals) {
          return fold(stack(totals), {true, false, false}, reducer_);
        });
  }

  /// False unless the kernels have seen that the offsets rise and lie within the rows. It waits for them.
  bool has_good_offsets() const {
    const bool is_good =
        verdict_ && std::ranges::count(verdict_->bytes(), std::byte{}) == sizeof(std::uint32_t);
    return least_found(*engine_of(rows_), is_good ? 1 : 0) == 1;
  }

 private:
  void run_tile(PackTile& tile, std::optional<Array>& totals) {
    constexpr std::int64_t piece_bytes = 12;
    // A span's sums stay accurate for about this many items of each work-item.
    constexpr std::int64_t longest_run = 16384;
    runtime::Device& device = tile.device;
    const runtime::Tuning& tuning = device.tuning();
    const bool is_line = columns_ == 1;
    const std::int64_t group =
        group_size(device, tuning[tunables::map_group], 2 * (piece_bytes + reducer_.state_bytes));
    const std::int64_t workers = is_line ? group : 1;
    const std::int64_t steps = tile.box.extents[0] + count_;
    const std::int64_t groups = static_cast<std::int64_t>(device.description().compute_units) *
                                tuning[tunables::segment_groups_per_unit];
    const std::int64_t wanted = std::max(std::min(is_line ? groups : groups * group / 8 / columns_,
                                                  steps / (4 * workers * tuning[tunables::fold_least_steps])),
                                         steps / (workers * longest_run));
    const std::int64_t most =
        tile.engine.plan().chunk_bytes() / (columns_ * std::max<std::int64_t>(reducer_.state_bytes, 4));
    const std::int64_t share = divide_up(steps, std::max<std::int64_t>(std::min(wanted, most), 1));
    const std::int64_t spans = divide_up(steps, share);

    const bool adds = totals.has_value();
    if (!totals) totals = uninitialised(engine_of(rows_), {count_, columns_}, rows_.dtype());
    const runtime::Buffer results = whole_storage(*totals)->write_whole(device);
    const runtime::Buffer open_states = device.allocate(spans * columns_ * reducer_.state_bytes);
    const runtime::Buffer open_segments = device.allocate(spans * sizeof(std::uint32_t));
    const runtime::Buffer offsets = whole_storage(offsets_)->read_whole(device);
    const runtime::Buffer is_bad = device.allocate(sizeof(std::uint32_t));
    tile.launch({.name = is_line ? "group/segment_lines" : "group/segment_rows",
                 .defines = {{"UNROLL", unroll_for(tile.form, tile.expression(), tuning[tunables::fold_loads],
                                                   tuning)}},
                 .preamble = reducer_.preamble},
                is_line ? spans : divide_up(spans * columns_, group), group,
                {offsets, Long(base_ + tile.box.first[0]), Uint(tile.box.extents[0]), Uint(count_),
                 Uint(share), Uint(columns_), results, Uint(adds), open_states, open_segments, is_bad});
    close_segments(device, reducer_, rows_.dtype(),
                   {spans, count_, columns_, results, open_states, open_segments, offsets,
                    base_ + rows_.shape()[0], is_bad});
    verdict_ = device.read_later(is_bad, sizeof(std::uint32_t));
  }

  const Array& rows_;
  std::int64_t base_;
  const Array& offsets_;
  const Reducer& reducer_;
  std::int64_t count_;
  std::int64_t columns_;
  std::shared_ptr<runtime::Readback> verdict_;
};

/// The reducer's state has to be its result.
Array by_segment_windows(const Array& table, const Offsets& offsets, const Reducer& reducer) {
  const std::shared_ptr<Engine>& engine = engine_of(table);
  const std::int64_t room =
      engine->plan().chunk_items(size_of(table.dtype()) > 8 ? table.dtype() : DType::int64);
  const std::int64_t columns = std::min(table.shape()[1], room / 8);
  const std::int64_t window = room / columns - 1;
  if (offsets.segments() <= window && columns == table.shape()[1] && table.size() <= room) {
    // The kernels survive bad offsets, so the check need not hold them up.
    SegmentWindow all(table, 0, offsets.values(), reducer);
    Array result = all.run();
    if (!all.has_good_offsets()) offsets.check();
    return result;
  }
  Array result = uninitialised(engine, {offsets.segments(), table.shape()[1]}, table.dtype());
  offsets.check();
  for (std::int64_t first = 0; first < offsets.segments(); first += window) {
    const Array bounds = offsets.values()[Slice{first, first + window + 1}];
    const Slice rows{bounds[0].item<std::int64_t>(), bounds[-1].item<std::int64_t>()};
    for (std::int64_t column = 0; column < table.shape()[1]; column += columns) {
      const Slice band{column, column + columns};
      result.assign({Slice{first, first + window}, band},
                    SegmentWindow(table[{rows, band}], *rows.start, bounds, reducer).run());
    }
  }
  return result;
}

Array by_segment(std::string_view name, const Array& items, const Array& given, std::string_view kind,
                 const Switches& switches = {}) {
  const Offsets offsets(name, given, items);
  Shape shape = items.shape();
  shape[0] = offsets.segments();
  if (count_items(shape) == 0) offsets.check();
  return inferred(engine_of(items), shape, items.dtype(), [&] {
    const Array table = reshape(items, {items.shape()[0], count_items(shape) / shape[0]});
    return reshape(by_segment_windows(table, offsets, make_reducer(kind, items.dtype(), switches)), shape);
  });
}

/// The identity of a minimum of bytes is no bool.
Array extreme_by_segment(std::string_view name, const Array& x, const Array& offsets, bool largest) {
  const Array items = x.dtype() == DType::boolean ? cast(x, DType::uint8) : widened_halves(x);
  return cast(by_segment(name, items, offsets, "extreme", {.largest = largest}), x.dtype());
}

}  // namespace

Array segment_sum(const Array& x, const Array& offsets) {
  return rounded_to_half(by_segment("segment_sum", widened(x), offsets, "sum"), x.dtype());
}

Array segment_min(const Array& x, const Array& offsets) {
  return extreme_by_segment("segment_min", x, offsets, false);
}

Array segment_max(const Array& x, const Array& offsets) {
  return extreme_by_segment("segment_max", x, offsets, true);
}

Array segment_mean(const Array& x, const Array& offsets) {
  const auto add_up = [&](const Array& items) { return by_segment("segment_mean", items, offsets, "sum"); };
  const Array sums = rounds_as_float(x) ? float_totals(x, add_up) : add_up(as_floats(x));
  Shape column(sums.shape().size(), 1);
  column[0] = sums.shape()[0];
  const Array counts = cast(offsets[Slice{1}] - offsets[Slice{0, -1}], real_part(sums.dtype()));
  return rounded_to_half(sums / reshape(counts, column), x.dtype());
}

}  // namespace tilecl
