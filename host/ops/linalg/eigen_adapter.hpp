#pragma once

#include <complex>
#include <cstdint>
#include <span>

namespace tilecl::detail {

/// The eigensystem of one finite square matrix in C order, by Eigen. The vectors are left out if they have no
/// room. Returns whether it has succeeded.
bool host_eigensystem(std::span<const std::complex<double>> matrix, bool is_real,
                      std::span<std::complex<double>> values, std::span<std::complex<double>> vectors);

}  // namespace tilecl::detail
