#include <algorithm>
#include <cmath>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/order.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/inference.hpp"
#include "host/ops/sort/selection.hpp"

namespace tilecl {

using namespace detail;

namespace {

/// Each output's items as a row, and those that a sort would put at some places.
class Ranked {
 public:
  Ranked(std::string_view name, const Array& x, const ReduceOptions& options) : table_(x) {
    check_not_complex(name, x.dtype());
    const std::vector<std::size_t> reduced = normal_axes(name, options.axis, x.shape().size());
    std::vector<int> order;
    for (int axis = 0; axis < x.ndim(); ++axis) {
      const bool is_kept = std::ranges::count(reduced, axis) == 0;
      if (is_kept) order.push_back(axis);
      if (is_kept || options.keepdims) shape_.push_back(is_kept ? x.shape()[axis] : 1);
      if (!is_kept) length_ *= x.shape()[axis];
    }
    order.insert(order.end(), reduced.begin(), reduced.end());
    Shape rows = shape_;
    rows.push_back(length_);
    table_ = reshape(transpose(x, order), rows);
  }

  std::int64_t length() const { return length_; }
  const Shape& shape() const { return shape_; }
  /// That of a quantile.
  DType dtype() const {
    return is_inexact(table_.dtype()) ? table_.dtype()
                                      : engine_of(table_)->precision().by_default(DType::float64);
  }

  /// Finds the items that these quantiles lie between.
  void find(const std::vector<double>& shares) {
    for (const double share : shares) {
      if (!(share >= 0 && share <= 1)) refuse("quantile: q has to be from 0 to 1, not {}", share);
      const double place = place_of(share);
      for (const double rank : {std::floor(place), std::ceil(place)}) {
        if (std::ranges::count(ranks_, clamped(static_cast<std::int64_t>(rank))) == 0)
          ranks_.push_back(clamped(static_cast<std::int64_t>(rank)));
      }
    }
    if (length_ == 0) return;
    const auto select = [&] {
      return order_statistics(reshape(table_, {count_items(shape_), length_}), ranks_);
    };
    if (gains_by_selecting(count_items(shape_), length_, 1))
      selected_ = computed_if_possible(*engine_of(table_), select).value_or(std::nullopt);
    if (!selected_) table_ = sort(table_).eval();
  }

  Array operator[](std::int64_t position) const {
    if (length_ == 0) return full(table_.context(), shape_, NAN, dtype());
    if (!selected_) return as_floats(table_[{Ellipsis{}, clamped(position)}]);
    const std::int64_t column = std::ranges::find(ranks_, clamped(position)) - ranks_.begin();
    return as_floats(reshape((*selected_)[{Slice{}, column}], shape_));
  }

  /// NaN sorts last, and spoils the result. Evaluating lets go of the sorted items.
  Array finished(const Array& result, DType dtype) const {
    return cast(selected_ ? result : where(isnan((*this)[length_ - 1]), NAN, result), dtype).eval();
  }

  Array quantile(double share, DType dtype) const {
    const double place = place_of(share);
    const double part = place - std::floor(place);
    const Array low = cast((*this)[static_cast<std::int64_t>(place)], widened_half(dtype));
    if (part == 0) return finished(low, dtype);
    const Array high = cast((*this)[static_cast<std::int64_t>(place) + 1], low.dtype());
    return finished(
        where(low == high, low, part < 0.5 ? low + (high - low) * part : high - (high - low) * (1 - part)),
        dtype);
  }

 private:
  double place_of(double share) const { return share * static_cast<double>(length_ - 1); }
  std::int64_t clamped(std::int64_t position) const {
    return std::max<std::int64_t>(std::min(position, length_ - 1), 0);
  }

  Array table_;
  Shape shape_;
  std::int64_t length_ = 1;
  std::vector<std::int64_t> ranks_;
  std::optional<Array> selected_;  ///< A column for each of the ranks. Without it, the table is sorted.
};

}  // namespace

Array median(const Array& x, const ReduceOptions& options) {
  Ranked items("median", x, options);
  items.find({0.5});
  const std::int64_t middle = items.length() / 2;
  return items.finished(items.length() % 2 == 1 ? items[middle] : (items[middle - 1] + items[middle]) / 2,
                        items.dtype());
}

Array quantile(const Array& x, const Operand& q, const ReduceOptions& options) {
  check_not_complex("quantile's q", q.number() != nullptr ? default_type(*q.number()) : q.array()->dtype());
  Ranked items("quantile", x, options);
  if (q.number() != nullptr) {
    items.find({as<double>(*q.number())});
    return items.quantile(as<double>(*q.number()), items.dtype());
  }
  const DType wider = engine_of(x)->precision().by_default(promote(items.dtype(), q.array()->dtype()));
  engine_of(x)->check_capacity(q.array()->size(), wider);
  const std::vector<double> shares = q.array()->to_vector<double>();
  items.find(shares);
  std::vector<Array> results;
  results.reserve(shares.size());
  for (const double share : shares) results.push_back(items.quantile(share, wider));
  Shape shape = items.shape();
  shape.insert(shape.begin(), q.array()->shape().begin(), q.array()->shape().end());
  return results.empty() ? zeros(x.context(), shape, wider) : reshape(stack(results), shape);
}

}  // namespace tilecl
