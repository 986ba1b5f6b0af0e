#include <dlfcn.h>

#include <memory>

#include "algebra_peers.hpp"

// OpenBLAS is loaded when it is wanted, as its threads would otherwise start for every case.
namespace bench {
namespace {

template <class Function>
Function* routine(const char* name) {
  static void* const library = dlopen("libopenblas.so.0", RTLD_NOW);
  return library != nullptr ? reinterpret_cast<Function*>(dlsym(library, name)) : nullptr;
}

template <class T>
Runners runners_for(const Products<T>& task) {
  enum { by_rows = 101, untransposed = 111 };
  auto* gemm = routine<void(int, int, int, int, int, int, T, const T*, int, const T*, int, T, T*, int)>(
      sizeof(T) == 4 ? "cblas_sgemm" : "cblas_dgemm");
  if (gemm == nullptr) return {};
  const auto c = std::make_shared<std::vector<T>>(task.a.size());
  const auto run = [=] {
    const int n = task.side;
    for (std::size_t at = 0; at < c->size(); at += static_cast<std::size_t>(n) * n)
      gemm(by_rows, untransposed, untransposed, n, n, n, 1, &task.a[at], n, &task.b[at], n, 0, &(*c)[at], n);
  };
  return {{"OpenBLAS", run, [=] { return sampled(*c); }}};
}

Runners runners_for(const LinearSystem& task) {
  auto* gesv =
      routine<void(const int*, const int*, double*, const int*, int*, double*, const int*, int*)>("dgesv_");
  if (gesv == nullptr) return {};
  const auto x = std::make_shared<Doubles>();
  const auto run = [=, factors = Doubles(), pivots = std::vector<int>(task.right.size())]() mutable {
    const int n = static_cast<int>(task.right.size());
    const int one = 1;
    int status = 0;
    gesv(&n, &one, (factors = task.matrix).data(), &n, pivots.data(), (*x = task.right).data(), &n, &status);
  };
  return {{"OpenBLAS", run, [=] { return sampled(*x); }}};
}

Runners runners_for(const Transform& /*task*/) { return {}; }
Runners runners_for(const SparseProduct* /*task*/) { return {}; }

}  // namespace

Runners openblas_peers(const AlgebraTask& task) {
  return std::visit([](const auto& work) { return runners_for(work); }, task);
}

}  // namespace bench
