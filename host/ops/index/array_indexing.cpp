#include <algorithm>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/reshape.hpp>
#include <tilecl/select.hpp>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/views.hpp"
#include "host/graph/write.hpp"
#include "host/ops/index/bad_item.hpp"
#include "host/ops/index/gather.hpp"
#include "host/ops/index/indexing.hpp"
#include "host/ops/index/select.hpp"

// Indexes that hold masks or arrays of integers.
namespace tilecl::detail {
namespace {

const Array* array_in(const Index& item) {
  const auto* held = std::get_if<std::shared_ptr<const Array>>(&Handles::held(item));
  return held != nullptr ? held->get() : nullptr;
}

bool is_mask(const Array* x) { return x != nullptr && x->dtype() == DType::boolean; }

/// The axes of the indexed array that an item stands for.
std::size_t axes_taken(const Index& item) {
  if (is_mask(array_in(item))) return array_in(item)->shape().size();
  return std::holds_alternative<NewAxis>(Handles::held(item)) ||
                 std::holds_alternative<Ellipsis>(detail::Handles::held(item))
             ? 0
             : 1;
}

void check_mask(const Array& mask, const Shape& shape, std::size_t axis) {
  const auto start = shape.begin() + static_cast<std::ptrdiff_t>(axis);
  if (mask.ndim() == 0) refuse(ErrorCause::index, "index: a mask needs at least one axis");
  if (mask.ndim() > shape.end() - start || !std::equal(mask.shape().begin(), mask.shape().end(), start)) {
    refuse(ErrorCause::index, "index: a mask of shape {} does not match the shape {} from axis {} on",
           shape_text(mask.shape()), shape_text(shape), axis);
  }
}

Array with_trailing_axes(const Array& x, std::size_t count) {
  std::vector<Index> index(count + 1, NewAxis{});
  index[0] = Ellipsis{};
  return x[index];
}

/// NumPy's rules: the arrays broadcast together, and their axes stand where they stood if they were
/// neighbours, or else first.
class ArraySelection {
 public:
  ArraySelection(const Array& x, const std::vector<Index>& index) : engine_(engine_of(x)), shape_(x.shape()) {
    std::size_t taken = 0;
    for (const Index& item : index) taken += axes_taken(item);
    if (taken > shape_.size())
      refuse(ErrorCause::index, "index: {} indexes are too many for an array of shape {}", taken,
             shape_text(shape_));
    bool is_after = false;
    for (const Index& item : index) {
      const bool is_advanced =
          array_in(item) != nullptr || std::holds_alternative<std::int64_t>(Handles::held(item));
      if (is_advanced) place_ = is_after ? 0 : place_.value_or(view_axis_);
      is_after = is_after || (!is_advanced && place_);
      add(item, shape_.size() - taken);
    }
  }

  /// Of the selected items, if the array's lie at `layout`.
  Array addresses_in(const Layout& layout) const {
    const Expression view = expression_of(addresses(engine_, shape_, layout)[basic_]);
    const Layout& whole = view.inputs[0].layout;
    Shape shape;
    Layout rest{whole.offset};
    for (std::size_t axis = 0; axis < view.shape.size(); ++axis) {
      if (std::ranges::count(parts_, axis, &Part::view_axis) > 0) continue;
      shape.push_back(view.shape[axis]);
      rest.strides.push_back(whole.strides[axis]);
    }
    const std::size_t trailing = shape.size() - *place_;
    shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(*place_), common_.begin(), common_.end());
    rest.strides.insert(rest.strides.begin() + static_cast<std::ptrdiff_t>(*place_), common_.size(), 0);
    check_shape("index", shape);
    Array total = addresses(engine_, shape, rest);
    for (const Part& part : parts_)
      total = total + with_trailing_axes(part.positions, trailing) * whole.strides[part.view_axis];
    return total;
  }

 private:
  struct Part {
    Array positions;  ///< As int64, within the axis.
    std::size_t view_axis;
  };

  void add(const Index& item, std::size_t skipped) {
    const Array* x = array_in(item);
    if (x == nullptr) {
      const bool is_ellipsis = std::holds_alternative<Ellipsis>(Handles::held(item));
      basic_.push_back(item);
      axis_ += is_ellipsis ? std::min(skipped, shape_.size() - axis_) : axes_taken(item);
      view_axis_ += is_ellipsis ? skipped : std::holds_alternative<std::int64_t>(Handles::held(item)) ? 0 : 1;
      return;
    }
    check_engine("index", *x, engine_);
    if (!is_mask(x)) return add_positions(checked(*x));
    check_mask(*x, shape_, axis_);
    const Array flat = flatnonzero(*x);
    const Layout steps = dense_layout(x->shape());
    for (int axis = 0; axis < x->ndim(); ++axis)
      add_positions(x->ndim() == 1 ? flat : floor_divide(flat, steps.strides[axis]) % x->shape()[axis]);
  }

  Array checked(const Array& given) const {
    if (axis_ >= shape_.size()) refuse(ErrorCause::index, "index: there can be only one '...'");
    if (is_inexact(given.dtype()) && given.size() > 0)
      refuse(ErrorCause::index,
             "index: an array of {} is no index; cast it with int64(), or compare it to make a mask",
             name_of(given.dtype()));
    const std::int64_t extent = shape_[axis_];
    if (const auto bad =
            given.size() > 0 ? first_holding((given < -extent) | (given >= extent)) : std::nullopt) {
      refuse(ErrorCause::index,
             "index {}, at position {} of its array, is out of range for axis {} of an array of shape {}",
             item_text(given, *bad), position_text(given.shape(), *bad), axis_, shape_text(shape_));
    }
    const Array positions = cast(given, DType::int64);
    return where(positions < 0, positions + extent, positions);
  }

  void add_positions(const Array& positions) {
    common_ = broadcast_shapes("index", common_, positions.shape());
    parts_.push_back({positions, view_axis_++});
    basic_.emplace_back(Slice{});
    ++axis_;
  }

  std::shared_ptr<Engine> engine_;
  Shape shape_;
  std::size_t axis_ = 0;
  std::size_t view_axis_ = 0;
  std::vector<Index> basic_;  ///< With a whole axis for each array.
  std::vector<Part> parts_;
  Shape common_;
  std::optional<std::size_t> place_;
};

/// If the index is just a mask over the first axes, that mask with all the axes. It needs no positions.
std::optional<Array> lone_mask(const Array& x, const std::vector<Index>& index) {
  const Array* mask = array_in(index[0]);
  if (index.size() > 1 || !is_mask(mask)) return std::nullopt;
  check_engine("index", *mask, engine_of(x));
  check_mask(*mask, x.shape(), 0);
  if (x.size() == 0) return std::nullopt;
  return mask->ndim() == x.ndim() ? *mask : with_trailing_axes(*mask, x.ndim() - mask->ndim());
}

/// Whether gathering so many items of each input costs less than storing the whole expression.
bool is_cheaper_to_pick(const Expression& expression, std::int64_t picks) {
  // A gather moves a cache line for each item, and its launch takes as long as many items do.
  constexpr std::int64_t items_per_pick = 8;
  constexpr std::int64_t items_per_launch = 1 << 16;
  const std::int64_t gathers = std::ranges::count_if(expression.code, [&](const Instruction& step) {
    return step.op == Instruction::Op::load && expression.inputs[step.from[0]].storage;
  });
  const std::int64_t items = count_items(expression.shape);
  return picks > 0 && !expression.has_extensions() &&
         picks <
             (items - (gathers - 1) * items_per_launch) / std::max<std::int64_t>(gathers * items_per_pick, 1);
}

}  // namespace

bool holds_arrays(const std::vector<Index>& index) { return std::ranges::any_of(index, array_in); }

Array indexed_by_arrays(const Array& x, const std::vector<Index>& index) {
  if (const std::optional<Array> mask = lone_mask(x, index)) {
    Shape shape(x.shape().begin() + array_in(index[0])->ndim() - 1, x.shape().end());
    shape[0] = -1;
    return reshape(compacted(x, *mask), shape);
  }
  return engine_of(x)->locked([&] {
    // Checking the positions takes a pass over them, and the result has an item for each.
    for (const Index& item : index) {
      const Array* positions = array_in(item);
      if (positions != nullptr && positions->dtype() != DType::boolean && x.size() > 0)
        engine_of(x)->check_capacity(positions->size(), x.dtype());
    }
    const ArraySelection selection(x, index);
    const auto picked = [&](const Input& input) {
      const Array places = selection.addresses_in(input.layout);
      return input.storage ? gathered(input.storage, places) : places;
    };
    if (is_computed(x)) {
      const Expression expression = expression_of(x);
      const Shape shape = selection.addresses_in(dense_layout(x.shape())).shape();
      if (is_cheaper_to_pick(expression, count_items(shape)))
        return with_loads_replaced(engine_of(x), expression, shape, picked).eval();
      x.eval();
    }
    return picked(expression_of(x).inputs[0]);
  });
}

void assign_by_arrays(Array& x, const std::vector<Index>& index, const Array& values) {
  if (const std::optional<Array> mask = lone_mask(x, index);
      mask && values.ndim() <= x.ndim() - array_in(index[0])->ndim()) {
    const Shape row(x.shape().begin() + array_in(index[0])->ndim(), x.shape().end());
    x = where(*mask, broadcast_to("assignment", values, row), x).eval();
    return;
  }
  const std::shared_ptr<Engine> engine = engine_of(x);
  engine->locked([&] {
    const Array places = ArraySelection(x, index).addresses_in(dense_layout(x.shape()));
    const Array items = without_spare_axes(values, places.shape().size());
    broadcast_to("assignment", items, places.shape());
    Storage& target = *own_storage(x);
    target.write_or_invalidate([&] { scatter(target, places, items); });
  });
}

}  // namespace tilecl::detail
