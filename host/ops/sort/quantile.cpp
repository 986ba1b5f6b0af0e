#include <algorithm>
#include <cmath>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/order.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/node.hpp"
#include "host/ops/sort/key_order.hpp"

namespace tilecl {

using namespace detail;

namespace {

/// Each output's items, sorted along a last axis.
class Ranked {
 public:
  Ranked(std::string_view name, const Array& x, const ReduceOptions& options) : sorted_(x) {
    check_not_complex(name, x.dtype());
    const std::vector<std::size_t> reduced = normal_axes(name, options.axis, x.shape().size());
    std::vector<int> order;
    Shape shape;
    for (int axis = 0; axis < x.ndim(); ++axis) {
      const bool is_kept = std::ranges::count(reduced, axis) == 0;
      if (is_kept) order.push_back(axis);
      if (is_kept || options.keepdims) shape.push_back(is_kept ? x.shape()[axis] : 1);
      if (!is_kept) length_ *= x.shape()[axis];
    }
    order.insert(order.end(), reduced.begin(), reduced.end());
    shape.push_back(length_);
    sorted_ = as_floats(sort(reshape(transpose(x, order), shape)));
  }

  std::int64_t length() const { return length_; }

  Array operator[](std::int64_t position) const {
    if (length_ == 0)
      return full(sorted_.context(), {sorted_.shape().begin(), sorted_.shape().end() - 1}, NAN,
                  sorted_.dtype());
    return sorted_[{Ellipsis{}, std::clamp<std::int64_t>(position, 0, length_ - 1)}];
  }

  /// NaN sorts last, and spoils the result. Evaluating lets go of the sorted items.
  Array finished(const Array& result) const {
    const Array last = (*this)[length_ - 1];
    return where(isnan(last), NAN, result).eval();
  }

  Array quantile(double share, DType dtype) const {
    if (!(share >= 0 && share <= 1)) refuse("quantile: q has to be from 0 to 1, not {}", share);
    const double place = share * static_cast<double>(length_ - 1);
    const double part = place - std::floor(place);
    const Array low = cast((*this)[static_cast<std::int64_t>(place)], dtype);
    const Array high = cast((*this)[static_cast<std::int64_t>(place) + 1], dtype);
    if (part == 0) return finished(low);
    return finished(
        where(low == high, low, part < 0.5 ? low + (high - low) * part : high - (high - low) * (1 - part)));
  }

 private:
  Array sorted_;
  std::int64_t length_ = 1;
};

}  // namespace

Array median(const Array& x, const ReduceOptions& options) {
  const Ranked items("median", x, options);
  const std::int64_t middle = items.length() / 2;
  return items.finished(items.length() % 2 == 1 ? items[middle] : (items[middle - 1] + items[middle]) / 2);
}

Array quantile(const Array& x, const Operand& q, const ReduceOptions& options) {
  check_not_complex("quantile's q", q.number() != nullptr ? default_type(*q.number()) : q.array()->dtype());
  const Ranked items("quantile", x, options);
  const DType dtype = items[0].dtype();
  if (q.number() != nullptr) return items.quantile(as<double>(*q.number()), dtype);
  const Array& shares = *q.array();
  const DType wider = engine_of(x)->precision().by_default(promote(dtype, shares.dtype()));
  engine_of(x)->check_capacity(shares.size(), wider);
  std::vector<Array> results;
  for (const double share : shares.to_vector<double>()) results.push_back(items.quantile(share, wider));
  Shape shape = items[0].shape();
  shape.insert(shape.begin(), shares.shape().begin(), shares.shape().end());
  return results.empty() ? zeros(x.context(), shape, wider) : reshape(stack(results), shape);
}

}  // namespace tilecl
