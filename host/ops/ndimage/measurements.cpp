#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/group.hpp>
#include <tilecl/ndimage.hpp>
#include <tilecl/order.hpp>
#include <tilecl/reduce.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/views.hpp"
#include "host/ops/ndimage/arguments.hpp"
#include "host/ops/shape/axes.hpp"

namespace tilecl::detail {
namespace {

/// The regions that a call's `labels` and `index` choose: all the items, those with a label, or those with
/// each of some labels.
class Regions {
 public:
  explicit Regions(const Call& call) : items_(call.array("input")), marks_(full(call.context(), {}, true)) {
    check_not_complex(call.name(), items_.dtype());
    if (!call.has("labels")) return;
    const Array labels = call.array("labels");
    items_ = broadcast_to(call.name(), items_, broadcast_shapes(call.name(), items_.shape(), labels.shape()));
    const std::optional<Array> index = call.optional_array("index");
    if (!index || index->ndim() == 0) {
      marks_ = index ? labels == *index : labels > 0;
      return;
    }
    // Each distinct label of the index has a slot, and all others share one more.
    const Array wanted = unique(*index);
    const Array line = flattened(broadcast_to(call.name(), labels, items_.shape()));
    const Array places = searchsorted(wanted, line);
    count_ = wanted.size();
    slots_ = where(searchsorted(wanted, line, Side::right) > places, places, count_).eval();
    marks_ = searchsorted(wanted, *index);
  }

  const Array& items() const { return items_; }
  bool are_several() const { return slots_.has_value(); }

  /// The values broadcast to the items' shape.
  Array sums(const Array& values) const {
    const Array all = broadcast_to("labels", widened_halves(values), items_.shape());
    return slots_ ? bincount(*slots_, {flattened(all), count_ + 1})[marks_] : sum(where(marks_, all, false));
  }

  /// A region without items gives 0.
  Array maxima() const {
    if (!slots_) {
      const Array chosen = items_[broadcast_to("labels", marks_, items_.shape())];
      return chosen.size() > 0 ? max(chosen) : zeros(items_.context(), {}, items_.dtype());
    }
    const auto [slots, values] = sort_by_key(*slots_, flattened(items_));
    const Array offsets = searchsorted(slots, arange(items_.context(), count_ + 1));
    return where(offsets[Slice{1}] > offsets[Slice{0, -1}], segment_max(values, offsets), false)[marks_];
  }

 private:
  Array items_;
  Array marks_;  ///< Of the one region's items, or with several the slot of each.
  std::optional<Array> slots_;
  std::int64_t count_ = 0;
};

Value call_label(const Call& call) {
  const Labels result = label(call.array("input"), call.optional_array("structure"));
  const DType output = output_type(call, result.labels.dtype());
  if (!fits(result.count, output) || output == DType::boolean)
    refuse("{}: {} regions do not fit the 'output' {}", call.name(), result.count, name_of(output));
  return Value::tuple_of({cast(result.labels, output), result.count});
}

Value call_center_of_mass(const Call& call) {
  const Regions regions(call);
  const Array& x = regions.items();
  const Array masses = regions.sums(x);
  std::vector<Array> centres;
  for (int axis = 0; axis < x.ndim(); ++axis)
    centres.push_back(
        regions.sums(x * as_floats(along_axis(arange(call.context(), x.shape()[axis]), axis, x.ndim()))) /
        masses);
  return regions.are_several() ? stack(centres, -1) : tuple_of(centres);
}

}  // namespace

void add_measurements(const Rows& rows) {
  rows.add("ndimage.label(input, structure=None, output=None)",
           "(the number of each item's connected region, their count).", call_label);
  const std::string of_regions = "(input, labels=None, index=None)";
  rows.add("ndimage.sum_labels" + of_regions, "The sum of each region that the index names.",
           [](const Call& call) {
             const Regions regions(call);
             return regions.sums(regions.items());
           });
  rows.add("ndimage.mean" + of_regions, "The mean of each region.", [](const Call& call) {
    const Regions regions(call);
    const Array sums = regions.sums(regions.items());
    return sums / regions.sums(full(call.context(), {}, true));
  });
  rows.add("ndimage.maximum" + of_regions, "The largest item of each region.",
           [](const Call& call) { return Regions(call).maxima(); });
  rows.add("ndimage.center_of_mass" + of_regions, "Each region's centre of mass; for several, as rows.",
           call_center_of_mass);
}

}  // namespace tilecl::detail
