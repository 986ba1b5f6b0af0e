#include "host/ops/index/indexing.hpp"

#include <algorithm>
#include <tilecl/create.hpp>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/views.hpp"
#include "host/graph/write.hpp"

namespace tilecl {

using namespace detail;

namespace {

/// A basic index, resolved against a shape.
class Selection {
 public:
  Selection(const Shape& shape, const std::vector<Index>& index) : from_(shape) {
    const auto count = [&]<class T>(T /*kind*/) {
      return static_cast<std::size_t>(std::ranges::count_if(
          index, [](const Index& item) { return std::holds_alternative<T>(Handles::held(item)); }));
    };
    const std::size_t consumed = count(std::int64_t{}) + count(Slice{});
    if (consumed > shape.size()) {
      refuse(ErrorCause::index, "index: {} indexes are too many for an array of shape {}", consumed,
             shape_text(shape));
    }
    if (count(Ellipsis{}) > 1) refuse(ErrorCause::index, "index: there can be only one '...'");
    skipped_ = shape.size() - consumed;
    for (const Index& item : index) std::visit([this](const auto& kind) { add(kind); }, Handles::held(item));
    add(Ellipsis{});
    check_shape("index", shape_);
  }

  const Shape& shape() const { return shape_; }

  Layout operator()(const Layout& from) const {
    Layout layout{from.offset, {}, from.taps};
    for (std::size_t axis = 0; axis < starts_.size(); ++axis)
      layout.offset += starts_[axis] * from.strides[axis];
    for (const Source& source : sources_) {
      layout.strides.push_back(source.step == 0 ? 0 : source.step * from.strides[source.axis]);
    }
    return layout;
  }

 private:
  struct Source {
    std::size_t axis = 0;
    std::int64_t step = 0;
  };

  void add(std::int64_t position) {
    const std::int64_t extent = from_[starts_.size()];
    if (position < -extent || position >= extent) {
      refuse(ErrorCause::index, "index {} is out of range for axis {} of an array of shape {}", position,
             starts_.size(), shape_text(from_));
    }
    starts_.push_back(position < 0 ? position + extent : position);
  }

  void add(const Slice& slice) {
    const SliceRange range = resolve(slice, from_[starts_.size()]);
    shape_.push_back(range.count);
    sources_.push_back({starts_.size(), range.step});
    starts_.push_back(range.start);
  }

  /// Such an index never comes here.
  void add(const std::shared_ptr<const Array>& /*items*/) {}

  void add(NewAxis /*axis*/) {
    shape_.push_back(1);
    sources_.emplace_back();
  }

  void add(Ellipsis /*rest*/) {
    for (; skipped_ > 0; --skipped_) add(Slice{});
  }

  Shape from_;
  std::size_t skipped_ = 0;
  std::vector<std::int64_t> starts_;  ///< For each old axis.
  Shape shape_;
  std::vector<Source> sources_;  ///< For each new axis.
};

}  // namespace

SliceRange detail::resolve(const Slice& slice, std::int64_t extent) {
  if (slice.step == 0) refuse("index: a slice's step is 0");
  const std::int64_t step = std::clamp(slice.step, -extent - 1, extent + 1);
  const std::int64_t least = step > 0 ? 0 : -1;
  const auto bound = [&](std::int64_t at) {
    return std::clamp(at < 0 ? at + extent : at, least, least + extent);
  };
  const std::int64_t start = slice.start ? bound(*slice.start) : step > 0 ? 0 : extent - 1;
  const std::int64_t stop = slice.stop ? bound(*slice.stop) : step > 0 ? extent : -1;
  const std::int64_t count = std::max<std::int64_t>((stop - start + step - (step > 0 ? 1 : -1)) / step, 0);
  return {count > 0 ? start : 0, count > 1 ? step : 0, count};
}

std::vector<Index> detail::along(std::size_t axis, const Index& index) {
  std::vector<Index> result(axis, Slice{});
  result.push_back(index);
  return result;
}

Array detail::without_spare_axes(Array values, std::size_t ndim) {
  while (values.shape().size() > ndim && values.shape().front() == 1) values = values[0];
  return values;
}

Array Array::operator[](const std::vector<Index>& index) const {
  if (holds_arrays(index)) return indexed_by_arrays(*this, index);
  const Selection selection(shape(), index);
  return view(*this, selection.shape(), std::cref(selection));
}

Array detail::items_to_assign(const Array& target, const Operand& value) {
  if (value.number() != nullptr && kind_of(*value.number()) == Kind::complex &&
      kind_of(target.dtype()) != Kind::complex) {
    refuse(ErrorCause::type, "assignment: {} does not fit an array of {}; take its real() first",
           number_text(*value.number()), name_of(target.dtype()));
  }
  return full(target.context(), value.array() != nullptr ? value.array()->shape() : Shape{}, value,
              target.dtype());
}

void Array::assign(const std::vector<Index>& index, const Operand& value) {
  const Array items = items_to_assign(*this, value);
  if (holds_arrays(index)) return assign_by_arrays(*this, index, items);
  const Selection selection(shape(), index);
  write_items(*this, std::cref(selection), without_spare_axes(items, selection.shape().size()),
              selection.shape());
}

}  // namespace tilecl
