#include "host/ops/linalg/eigen_adapter.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <utility>

namespace tilecl::detail {
namespace {

using ByRows = Eigen::Matrix<std::complex<double>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Scales each column by a power of two, and its row by the inverse, until the two are of like size. That
/// keeps the eigenvalues, and makes them more accurate (Parlett and Reinsch, 1969). Returns the columns'
/// scales.
Eigen::VectorXd balance(Eigen::MatrixXcd& matrix) {
  Eigen::VectorXd scales = Eigen::VectorXd::Ones(matrix.rows());
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (Eigen::Index at = 0; at < matrix.rows(); ++at) {
      const double column = matrix.col(at).cwiseAbs().sum();
      const double row = matrix.row(at).cwiseAbs().sum();
      if (!std::isnormal(column) || !std::isnormal(row)) continue;
      const double scale = std::ldexp(1.0, (std::ilogb(row) - std::ilogb(column)) / 2);
      if (!(column * scale + row / scale < 0.95 * (column + row))) continue;
      matrix.col(at) *= scale;
      matrix.row(at) /= scale;
      scales[at] *= scale;
      has_changed = true;
    }
  }
  return scales;
}

}  // namespace

bool host_eigensystem(std::span<const std::complex<double>> matrix, bool is_real,
                      std::span<std::complex<double>> values, std::span<std::complex<double>> vectors) {
  const Eigen::Index side = std::ssize(values);
  Eigen::MatrixXcd balanced = Eigen::Map<const ByRows>(matrix.data(), side, side);
  const Eigen::VectorXd scales = balance(balanced);
  const double size = std::ldexp(1.0, std::clamp(std::ilogb(balanced.cwiseAbs().maxCoeff()), -1000, 1000));
  balanced *= 1 / size;
  const auto take = [&](const auto& solver) {
    if (solver.info() != Eigen::Success) return false;
    Eigen::Map<Eigen::VectorXcd>(values.data(), side) = solver.eigenvalues() * size;
    if (vectors.empty()) return true;
    Eigen::Map<ByRows> columns(vectors.data(), side, side);
    columns = scales.asDiagonal() * solver.eigenvectors();
    for (Eigen::Index at = 0; at < side; ++at) columns.col(at).stableNormalize();
    return columns.allFinite();
  };
  return is_real ? take(Eigen::EigenSolver<Eigen::MatrixXd>(balanced.real().eval(), !vectors.empty()))
                 : take(Eigen::ComplexEigenSolver<Eigen::MatrixXcd>(balanced, !vectors.empty()));
}

}  // namespace tilecl::detail
