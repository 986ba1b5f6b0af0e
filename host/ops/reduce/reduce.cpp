#include <tilecl/elementwise.hpp>
#include <tilecl/reduce.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/reduction.hpp"
#include "host/ops/elementwise/functions.hpp"
#include "host/ops/elementwise/wide_integers.hpp"
#include "host/ops/reduce/exact.hpp"
#include "host/ops/reduce/reducers.hpp"
#include "host/ops/user/program.hpp"

namespace tilecl {

using namespace detail;

namespace {

void check_not_exact(std::string_view name, const ReduceOptions& options) {
  if (options.exact) refuse("{} has no exact form; sum, mean and dot have", name);
}

/// The axes of one call, and the ways to reduce along them. Halves are reduced as float32, and rounded once.
class ReducedAxes {
 public:
  ReducedAxes(std::string_view name, const Array& x, const ReduceOptions& options)
      : name_(name),
        shape_(x.shape()),
        dtype_(x.dtype()),
        keepdims_(options.keepdims),
        reduced_(shape_.size()) {
    check_not_exact(name, options);
    for (const std::size_t axis : normal_axes(name, options.axis, shape_.size())) {
      reduced_[axis] = true;
      length_ *= shape_[axis];
    }
  }

  std::int64_t length() const { return length_; }

  const ReducedAxes& not_empty() const {
    if (length_ == 0) refuse("{}: the reduced axes of the shape {} hold no items", name_, shape_text(shape_));
    return *this;
  }

  Array folded(const Array& items, std::string_view kind, const Switches& switches = {},
               double ddof = 0) const {
    const Array wide = widened_halves(items);
    return rounded_to_half(fold(wide, reduced_, make_reducer(kind, wide.dtype(), switches, ddof), keepdims_),
                           dtype_);
  }

  Array folded(const Array& items, const OperatorFunctions& functions) const {
    if (items.size() == 0) {
      Expression nothing{{}};
      for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
        if (!reduced_[axis]) nothing.shape.push_back(shape_[axis]);
      }
      nothing.code.push_back({Instruction::Op::call, items.dtype(), &functions.identity->row});
      return shaped(make_array(engine_of(items), std::move(nothing)));
    }
    const std::string preamble = operator_preamble(functions);
    return shaped(fold(items, reduced_,
                       {.preamble = preamble,
                        .state_bytes = item_bytes(items.dtype()),
                        .result = items.dtype(),
                        .host_states = nullptr,
                        .user_functions = {functions.combine, functions.identity}}));
  }

  /// As element-wise work, if the axes are short.
  std::optional<Array> fused(const Array& items, std::string_view combine) const {
    const std::optional<Array> result = fuse_reduction(items, reduced_, elementwise_function(combine));
    return result ? std::optional(shaped(*result)) : std::nullopt;
  }

  Array combined(const Array& items, std::string_view combine, std::string_view kind,
                 const Switches& switches = {}) const {
    if (is_half(items.dtype())) return combined(widened_halves(items), combine, kind, switches);
    const std::optional<Array> result = fused(items, combine);
    if (result) return rounded_to_half(*result, dtype_);
    const std::optional<std::size_t> first =
        kind != "product" ? axis_to_fold_first(items, reduced_) : std::nullopt;
    if (!first) return folded(items, kind, switches);
    std::vector<bool> alone(reduced_.size());
    alone[*first] = true;
    return folded(fold(items, alone, make_reducer(kind, items.dtype(), switches, 0), true), kind, switches);
  }

  /// Floats that spread as x's items do.
  Array spread_items(const Array& x) const {
    if (!rounds_as_float(x)) return as_floats(x);
    std::vector<Index> first;
    for (const bool reduced : reduced_) first.emplace_back(reduced ? Slice{0, 1} : Slice{});
    return float_difference(x, x[first]);
  }

  Array extreme(const Array& items, bool largest) const {
    return combined(items, largest ? "maximum" : "minimum", "extreme", {.largest = largest});
  }

 private:
  Array shaped(const Array& result) const {
    if (!keepdims_) return result;
    std::vector<Index> index;
    for (const bool reduced : reduced_) index.push_back(reduced ? Index(NewAxis{}) : Index(Slice{}));
    return result[index];
  }

  std::string_view name_;
  Shape shape_;
  DType dtype_;
  bool keepdims_;
  std::vector<bool> reduced_;
  std::int64_t length_ = 1;
};

bool is_complex(const Array& x) { return kind_of(x.dtype()) == Kind::complex; }

Array total(std::string_view name, const Array& items, const ReduceOptions& options) {
  return ReducedAxes(name, items, options).combined(widened(items), "add", "sum");
}

Array spread(std::string_view name, const Array& x, const SpreadOptions& options, Switches switches) {
  const ReducedAxes axes(name, x, {options.axis, options.keepdims});
  if (!is_complex(x)) return axes.folded(axes.spread_items(x), "moments", switches, options.ddof);
  // The variances of the two parts add up. An item that is NaN in one part is left out of both.
  const auto spread_of = [&](const Array& part) {
    return axes.folded(where(isnan(x), NAN, part), "moments", switches, options.ddof);
  };
  return switches.take_root ? hypot(spread_of(real(x)), spread_of(imag(x)))
                            : spread_of(real(x)) + spread_of(imag(x));
}

Array extreme_number(std::string_view name, const Array& x, const ReduceOptions& options, bool largest) {
  return ReducedAxes(name, x, options)
      .not_empty()
      .folded(x, "extreme", {.largest = largest, .skip_nan = is_inexact(x.dtype())});
}

}  // namespace

Array sum(const Array& x, const ReduceOptions& options) {
  return options.exact ? exact_sum(x, options) : total("sum", x, options);
}

Array nansum(const Array& x, const ReduceOptions& options) {
  return total("nansum", is_inexact(x.dtype()) ? where(isnan(x), 0, x) : x, options);
}

Array count_nonzero(const Array& x, const ReduceOptions& options) {
  return total("count_nonzero", cast(x, DType::boolean), options);
}

Array prod(const Array& x, const ReduceOptions& options) {
  return ReducedAxes("prod", x, options).combined(widened(x), "multiply", "product");
}

Array min(const Array& x, const ReduceOptions& options) {
  return ReducedAxes("min", x, options).not_empty().extreme(x, false);
}

Array max(const Array& x, const ReduceOptions& options) {
  return ReducedAxes("max", x, options).not_empty().extreme(x, true);
}

Array ptp(const Array& x, const ReduceOptions& options) {
  check_not_complex("ptp", x.dtype());
  if (x.dtype() == DType::boolean)
    refuse(ErrorCause::type, "ptp does not take bool; cast it to an integer type first");
  return ReducedAxes("ptp", x, options).not_empty().folded(x, "peak_to_peak");
}

Array nanmin(const Array& x, const ReduceOptions& options) {
  return extreme_number("nanmin", x, options, false);
}

Array nanmax(const Array& x, const ReduceOptions& options) {
  return extreme_number("nanmax", x, options, true);
}

Array any(const Array& x, const ReduceOptions& options) {
  return ReducedAxes("any", x, options).extreme(cast(x, DType::boolean), true);
}

Array all(const Array& x, const ReduceOptions& options) {
  return ReducedAxes("all", x, options).extreme(cast(x, DType::boolean), false);
}

Array argmin(const Array& x, const ReduceOptions& options) {
  return ReducedAxes("argmin", x, options).not_empty().folded(x, "extreme_position");
}

Array argmax(const Array& x, const ReduceOptions& options) {
  return ReducedAxes("argmax", x, options).not_empty().folded(x, "extreme_position", {.largest = true});
}

Array mean(const Array& x, const ReduceOptions& options) {
  if (options.exact) return exact_mean(x, options);
  const ReducedAxes axes("mean", x, options);
  if (rounds_as_float(x))
    return float_totals(x, [&](const Array& items) { return sum(items, options); }) / axes.length();
  const Array items = as_floats(x);
  const std::optional<Array> sums = axes.fused(items, "add");
  return sums ? rounded_to_half(*sums / axes.length(), x.dtype()) : axes.folded(items, "mean");
}

Array nanmean(const Array& x, const ReduceOptions& options) {
  const ReducedAxes axes("nanmean", x, options);
  return rounds_as_float(x) ? mean(x, options) : axes.folded(as_floats(x), "mean", {.skip_nan = true});
}

Array var(const Array& x, const SpreadOptions& options) { return spread("var", x, options, {}); }

Array stddev(const Array& x, const SpreadOptions& options) {
  return spread("std", x, options, {.take_root = true});
}

Array nanvar(const Array& x, const SpreadOptions& options) {
  return spread("nanvar", x, options, {.skip_nan = true});
}

Array nanstd(const Array& x, const SpreadOptions& options) {
  return spread("nanstd", x, options, {.skip_nan = true, .take_root = true});
}

Array skew(const Array& x, const ReduceOptions& options) {
  check_not_complex("skew", x.dtype());
  check_not_exact("skew", options);
  return spread("skew", x, {options.axis, options.keepdims}, {.standardise = true});
}

Array norm(const Array& x, const ReduceOptions& options) {
  return ReducedAxes("norm", x, options).folded(is_complex(x) ? abs(x) : as_floats(x), "norm");
}

Array reduce(const Array& x, const Operator& operation, const Axes& axis, bool keepdims) {
  const Array items = widened_halves(x);
  return rounded_to_half(
      ReducedAxes("reduce", x, {axis, keepdims}).folded(items, functions_of(operation, items)), x.dtype());
}

}  // namespace tilecl
