#include <algorithm>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/views.hpp"
#include "host/ops/shape/axes.hpp"
#include "host/ops/shape/constants.hpp"
#include "host/ops/signal/convolution.hpp"
#include "host/ops/signal/recurrence.hpp"

namespace tilecl {

using namespace detail;

namespace {

/// Turns signals and states into rows, and back.
class SignalRows {
 public:
  SignalRows(std::string_view function, const Array& x, std::vector<Array> coefficients,
             const FilterOptions& options)
      : function_(function),
        axis_(normal_axis(function, options.axis, x.ndim())),
        dtype_(x.dtype()),
        others_(x.shape()) {
    others_.erase(others_.begin() + static_cast<std::ptrdiff_t>(axis_));
    if (options.state) coefficients.push_back(*options.state);
    for (const Array& other : coefficients) {
      check_engine(function, other, engine_of(x));
      dtype_ = promote(dtype_, other.dtype());
    }
    dtype_ = engine_of(x)->precision().by_default(is_inexact(dtype_) ? widened_half(dtype_) : DType::float64);
  }

  DType dtype() const { return dtype_; }

  Array rows_of(const Array& x) const {
    return reshape(moved_axis(cast(x, dtype_), axis_, others_.size()),
                   {count_items(others_), x.shape()[axis_]});
  }

  Array from_rows(const Array& rows) const {
    return moved_axis(reshape(rows, with_last(rows.shape()[1])), others_.size(), axis_);
  }

  Array state_rows(const Context& context, const std::optional<Array>& state, std::int64_t delays) const {
    Shape shape = others_;
    shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(axis_), delays);
    if (!state) return rows_of(zeros(context, shape, dtype_));
    if (state->shape().size() != shape.size() || state->shape()[axis_] != delays)
      refuse("{}: the state zi has to have the shape {}, not {}", function_, shape_text(shape),
             shape_text(state->shape()));
    return rows_of(broadcast_to(function_, *state, shape));
  }

 private:
  Shape with_last(std::int64_t extent) const {
    Shape shape = others_;
    shape.push_back(extent);
    return shape;
  }

  std::string_view function_;
  std::size_t axis_;
  DType dtype_;
  Shape others_;
};

/// Divided by `leading`, and rounded as the kernels will see them.
Coefficients normalised(Coefficients items, std::complex<double> leading, DType dtype) {
  for (std::complex<double>& item : items)
    item = as<std::complex<double>>(number_of(scalar_of(item / leading, dtype)));
  return items;
}

Filtered in_direct_form(Coefficients b, Coefficients a, const Array& rows, const Array& states) {
  constexpr std::size_t highest_order = 4096;
  const std::size_t size = std::max(a.size(), b.size());
  if (size > highest_order + 1)
    refuse("lfilter: the order {} passes the limit of {}", size - 1, highest_order);
  a.resize(size);
  b.resize(size);
  b.insert(b.end(), a.begin() + 1, a.end());
  return filtered_rows({std::ssize(a) - 1, std::move(b)}, rows, states);
}

/// Convolves with b first, which needs no delays. The state is what earlier samples have left to be added.
Filtered after_convolving(const Coefficients& b, const Coefficients& a, const Array& rows,
                          const Array& states) {
  const std::int64_t length = rows.shape()[1];
  const Array sums = convolved_lines(rows, uploaded(rows.context(), b, rows.dtype()), "full") +
                     pad(states, {{}, {0, length}});
  if (a.size() == 1) return {sliced(sums.eval(), 1, {0, length}), sliced(sums, 1, {length})};
  const std::int64_t delays = std::ssize(a) - 1;
  const Filtered fed_back = in_direct_form({1}, a, sliced(sums.eval(), 1, {0, length}),
                                           zeros(rows.context(), {rows.shape()[0], delays}, rows.dtype()));
  return {fed_back.signal,
          sliced(sums, 1, {length}) + pad(fed_back.state, {{}, {0, states.shape()[1] - delays}})};
}

}  // namespace

Filtered lfilter(const Array& b, const Array& a, const Array& x, const FilterOptions& options) {
  constexpr std::size_t most_direct_taps = 17;
  for (const Array* line : {&b, &a}) {
    if (line->ndim() > 1 || line->size() == 0)
      refuse("lfilter: b and a have to be lines with items, not of shape {}", shape_text(line->shape()));
  }
  const SignalRows layout("lfilter", x, {b, a}, options);
  const Array rows = layout.rows_of(x);
  const Array states = layout.state_rows(x.context(), options.state, std::max(a.size(), b.size()) - 1);
  const Coefficients given = a.to_vector<std::complex<double>>();
  if (given[0] == 0.0) refuse("lfilter: a[0] must not be 0");
  const Coefficients feedback = normalised(given, given[0], layout.dtype());
  const Coefficients taps = normalised(b.to_vector<std::complex<double>>(), given[0], layout.dtype());
  const bool convolves =
      x.size() > 0 && (feedback.size() == 1 || taps.size() > std::max(feedback.size(), most_direct_taps));
  const Filtered result = convolves ? after_convolving(taps, feedback, rows, states)
                                    : in_direct_form(taps, feedback, rows, states);
  return {layout.from_rows(result.signal), layout.from_rows(result.state)};
}

Filtered sosfilt(const Array& sections, const Array& x, const FilterOptions& options) {
  constexpr std::int64_t most_at_once = 8;
  const Array table = with_leading_axes(sections, 2);
  const std::int64_t count = table.shape()[0];
  if (table.ndim() != 2 || table.shape()[1] != 6 || count == 0)
    refuse("sosfilt: sos has to have rows of 6 coefficients, not the shape {}", shape_text(sections.shape()));
  if (options.state && (options.state->ndim() == 0 || options.state->shape()[0] != count))
    refuse("sosfilt: the state zi of shape {} needs a first axis of {} sections",
           shape_text(options.state->shape()), count);
  const SignalRows layout("sosfilt", x, {table}, options);
  const Coefficients items = normalised(table.to_vector<std::complex<double>>(), 1, layout.dtype());
  Array rows = layout.rows_of(x);
  std::vector<Array> last_states;
  for (std::int64_t first = 0; first < count; first += most_at_once) {
    Cascade cascade{2};
    std::vector<Array> states;
    for (std::int64_t section = first; section < std::min(first + most_at_once, count); ++section) {
      if (items[6 * section + 3] != 1.0) refuse("sosfilt: sos[{}, 3] has to be 1", section);
      for (const int at : {0, 1, 2, 4, 5}) cascade.coefficients.push_back(items[6 * section + at]);
      states.push_back(layout.state_rows(
          x.context(), options.state ? std::optional((*options.state)[section]) : std::nullopt, 2));
    }
    const Filtered result = filtered_rows(cascade, rows, concatenate(states, 1));
    rows = result.signal;
    for (std::int64_t at = 0; at < cascade.delays(); at += 2)
      last_states.push_back(layout.from_rows(sliced(result.state, 1, {at, at + 2})));
  }
  return {layout.from_rows(rows), stack(last_states)};
}

}  // namespace tilecl
