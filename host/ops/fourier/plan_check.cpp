#include "host/ops/fourier/plan_check.hpp"

#include <cmath>
#include <numbers>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/reduce.hpp>

#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/write.hpp"
#include "host/storage/storage.hpp"

// The signal is a chirp, exp(i pi (j^2 + c j) / n), with another c for each line. If c + n is even, the
// reciprocity of Gauss sums gives its transform: sqrt(n) exp(i pi (n - (c - 2k)^2) / 4n). No item of either
// is small, so every one of them tells.
namespace tilecl::detail {

bool transforms_rightly(const std::shared_ptr<Engine>& engine, runtime::Device& device, const FftShape& shape,
                        FftPlan& plan) {
  const std::int64_t n = shape.length;
  const Shape extents{shape.outer, n, shape.inner};
  const Array at = addresses(engine, extents, {0, {0, 1, 0}});
  const Array c = addresses(engine, extents, {n, {2 * shape.inner, 0, 2}}) % (2 * n);
  const auto phasor = [&](const Array& numerator, std::int64_t denominator) {
    const double radians =
        (shape.is_inverse ? -std::numbers::pi : std::numbers::pi) / static_cast<double>(denominator);
    return exp(cast(numerator % (2 * denominator), shape.dtype) * std::complex(0.0, radians));
  };
  const auto signal = [&] { return phasor(at * (at + c), n); };
  const Array given = signal();
  Array result = full(given.context(), extents, NAN, shape.dtype);
  given.eval();
  result.eval();
  plan.run(whole_storage(given)->read_whole(device), own_storage(result)->write_whole(device));

  const double tolerance = needs_fp64(shape.dtype) ? 1e-12 : 1e-4;
  const auto agree = [&](const Array& a, const Array& b) { return all(abs(a - b) < tolerance).item<bool>(); };
  const double scale = std::pow(static_cast<double>(n), shape.is_inverse ? 0.5 : -0.5);
  return agree(result * scale, phasor(n - (c - 2 * at) * (c - 2 * at), 4 * n)) && agree(given, signal());
}

}  // namespace tilecl::detail
