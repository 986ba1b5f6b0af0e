#include <algorithm>
#include <tilecl/elementwise.hpp>
#include <tilecl/linalg.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/ops/index/bad_item.hpp"
#include "host/ops/linalg/eigen_adapter.hpp"
#include "host/ops/linalg/stacks.hpp"
#include "host/ops/shape/constants.hpp"

namespace tilecl {

using namespace detail;

namespace {

using ComplexItems = std::vector<std::complex<double>>;

/// Without `wants_vectors`, there are none.
Eigensystem general_eigensystem(std::string_view function, const Array& a, bool wants_vectors) {
  const auto side = static_cast<std::size_t>(side_of(function, a));
  const DType dtype = solving_type(function, a, a);
  if (const auto bad = first_holding(~isfinite(a)))
    refuse(ErrorCause::matrix, "{}: the item at {} is {}, but all have to be finite", function,
           position_text(a.shape(), *bad), item_text(a, *bad));
  const ComplexItems matrices = a.to_vector<std::complex<double>>();
  ComplexItems values(side > 0 ? matrices.size() / side : 0);
  ComplexItems vectors(wants_vectors ? matrices.size() : 0);
  const bool is_real = kind_of(dtype) == Kind::real;
  for (std::size_t row = 0; row < values.size(); row += side) {
    engine_of(a)->monitor().check();
    if (!host_eigensystem(
            std::span(matrices).subspan(row * side, side * side), is_real,
            std::span(values).subspan(row, side),
            wants_vectors ? std::span(vectors).subspan(row * side, side * side) : std::span(vectors)))
      refuse(ErrorCause::matrix, "{}: matrix {} is defective, or its eigenvalues do not converge", function,
             row / side);
  }
  const DType result = promote(dtype, DType::complex64);
  return {reshape(uploaded(a.context(), values, result), {a.shape().begin(), a.shape().end() - 1}),
          reshape(uploaded(a.context(), vectors, result), wants_vectors ? a.shape() : Shape{0})};
}

}  // namespace

Eigensystem eig(const Array& a) { return general_eigensystem("eig", a, true); }

Array eigvals(const Array& a) { return general_eigensystem("eigvals", a, false).values; }

}  // namespace tilecl
