#include <algorithm>
#include <tilecl/elementwise.hpp>
#include <tilecl/linalg.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/ops/elementwise/wide_integers.hpp"
#include "host/ops/linalg/stacks.hpp"

namespace tilecl {

using namespace detail;

namespace {

/// A row for each variable, which may have been shifted.
Array variables_of(std::string_view function, const Array& x, bool rowvar) {
  if (x.ndim() > 2) refuse("{} takes at most two axes, not the shape {}", function, shape_text(x.shape()));
  const Array rows = x.ndim() < 2 ? reshape(x, {1, x.size()}) : rowvar ? x : transpose(x);
  return rounds_as_float(x) ? float_difference(rows, rows[{Slice{}, Slice{0, 1}}]) : rows;
}

/// For a `dtype` that is a half, they are float32.
Array covariances(std::string_view function, const Array& x, const CovarianceOptions& options) {
  Array all = variables_of(function, x, options.rowvar);
  if (options.y) {
    const Array more = variables_of(function, *options.y, options.rowvar);
    check_engine(function, more, engine_of(x));
    if (more.shape()[1] != all.shape()[1])
      refuse("{}: x has {} observations, and y has {}", function, all.shape()[1], more.shape()[1]);
    all = concatenate({all, more});
  }
  Engine& engine = *engine_of(x);
  const DType dtype = options.dtype ? engine.precision().required(*options.dtype, function)
                                    : engine.precision().by_default(promote(all.dtype(), DType::float64));
  if (kind_of(dtype) < std::max(kind_of(all.dtype()), Kind::real))
    refuse("{}: the dtype {} cannot hold the result for {}", function, name_of(dtype), name_of(all.dtype()));
  const Array items = widened_halves(cast(all, dtype));
  const Array centred = items - mean(items, {.axis = 1, .keepdims = true}).eval();
  return matmul(centred, conj(transpose(centred))) /
         std::max(static_cast<double>(all.shape()[1]) - options.ddof, 0.0);
}

Array finished_table(const Array& x, const CovarianceOptions& options) {
  return rounded_to_half(x.size() == 1 ? reshape(x, {}) : x, options.dtype.value_or(x.dtype()));
}

}  // namespace

Array cov(const Array& x, const CovarianceOptions& options) {
  return finished_table(covariances("cov", x, options), options);
}

Array corrcoef(const Array& x, const CovarianceOptions& options) {
  const Array table = covariances("corrcoef", x, options).eval();
  const Array deviations = sqrt(real(diagonal_of(table)));
  const Array ratios = table / deviations[{Slice{}, NewAxis{}}] / deviations;
  // Rounding may take a ratio past 1.
  const Array real_parts = clip(real(ratios), -1, 1);
  if (kind_of(table.dtype()) == Kind::real) return finished_table(real_parts, options);
  return finished_table(real_parts + clip(imag(ratios), -1, 1) * std::complex(0.0, 1.0), options);
}

}  // namespace tilecl
