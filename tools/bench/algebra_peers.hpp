#pragma once

#include <complex>
#include <variant>

#include "runner.hpp"

namespace bench {

using Doubles = std::vector<double>;
using Complexes = std::vector<std::complex<float>>;

/// Of `count` pairs of square matrices, by rows.
template <class T>
struct Products {
  const std::vector<T>& a;
  const std::vector<T>& b;
  int side;
  int count;
};

struct LinearSystem {
  const Doubles& matrix;  ///< Symmetric, so that it reads the same by rows and by columns.
  const Doubles& right;
};

struct Transform {
  const Complexes& x;
  int rows;
  int columns;
  bool is_2d;
};

struct SparseProduct {
  std::vector<int> starts;
  std::vector<int> columns;
  Floats values;
  Floats x;
};

using AlgebraTask =
    std::variant<Products<float>, Products<double>, LinearSystem, Transform, const SparseProduct*>;

/// Where a result is checked. Computing all of it on the host would take hours.
inline std::vector<std::int64_t> sample_of(std::int64_t size) {
  constexpr std::int64_t count = 509;
  std::vector<std::int64_t> positions(count);
  for (std::int64_t at = 0; at < count; ++at) positions[at] = (size - 1) * at / (count - 1);
  return positions;
}

/// The real parts of a result's sample.
template <class T>
Floats sampled(const std::vector<T>& items) {
  Floats sample;
  for (const std::int64_t at : sample_of(static_cast<std::int64_t>(items.size())))
    sample.push_back(static_cast<float>(std::real(items[at])));
  return sample;
}

Runners cuda_algebra_peers(const AlgebraTask& task, const std::string& device);
/// None unless OpenBLAS is installed.
Runners openblas_peers(const AlgebraTask& task);

}  // namespace bench
