#include <cublas_v2.h>
#include <cufft.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include "algebra_peers.hpp"
#include "cuda_support.cuh"

namespace bench {
namespace {

/// All four libraries give 0 for success.
void succeed(int status) {
  if (status != 0) throw std::runtime_error("a CUDA library failed with status " + std::to_string(status));
}

template <class Handle, class Create, class Destroy>
auto owned(Create create, Destroy destroy) {
  Handle handle = nullptr;
  succeed(create(&handle));
  return std::shared_ptr<std::remove_pointer_t<Handle>>(handle, destroy);
}

template <class T>
Runner giving(const char* name, std::function<void()> start, std::shared_ptr<T> result, std::size_t count) {
  return {name,
          [=] {
            start();
            check(cudaDeviceSynchronize());
          },
          [=] { return sampled(to_host(result, count)); }};
}

template <class T>
Runner runner_for(const Products<T>& task) {
  const auto handle = owned<cublasHandle_t>(cublasCreate, cublasDestroy);
  const auto a = on_device(task.a);
  const auto b = on_device(task.b);
  const auto c = on_device<T>(task.a.size());
  const auto start = [=, n = task.side, count = task.count] {
    const T one = 1;
    const T zero = 0;
    const long long step = static_cast<long long>(n) * n;
    const auto call = [&](auto single, auto batched) {
      succeed(count == 1 ? single(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b.get(), n, a.get(),
                                  n, &zero, c.get(), n)
                         : batched(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b.get(), n, step,
                                   a.get(), n, step, &zero, c.get(), n, step, count));
    };
    if constexpr (sizeof(T) == 4) {
      call(cublasSgemm, cublasSgemmStridedBatched);
    } else {
      call(cublasDgemm, cublasDgemmStridedBatched);
    }
  };
  return giving("cuBLAS", start, c, task.a.size());
}

/// It copies the matrix first, as tilecl has to.
Runner runner_for(const LinearSystem& task) {
  const auto handle = owned<cusolverDnHandle_t>(cusolverDnCreate, cusolverDnDestroy);
  const int n = static_cast<int>(task.right.size());
  const auto matrix = on_device(task.matrix);
  const auto right = on_device(task.right);
  const auto factors = on_device<double>(task.matrix.size());
  const auto x = on_device<double>(n);
  int scratch_items = 0;
  succeed(cusolverDnDgetrf_bufferSize(handle.get(), n, n, factors.get(), n, &scratch_items));
  const auto start = [=, scratch = on_device<double>(scratch_items), pivots = on_device<int>(n),
                      status = on_device<int>(1)] {
    check(cudaMemcpyAsync(factors.get(), matrix.get(), sizeof(double) * n * n, cudaMemcpyDeviceToDevice));
    check(cudaMemcpyAsync(x.get(), right.get(), sizeof(double) * n, cudaMemcpyDeviceToDevice));
    succeed(
        cusolverDnDgetrf(handle.get(), n, n, factors.get(), n, scratch.get(), pivots.get(), status.get()));
    succeed(cusolverDnDgetrs(handle.get(), CUBLAS_OP_N, n, 1, factors.get(), n, pivots.get(), x.get(), n,
                             status.get()));
  };
  return giving("cuSOLVER", start, x, n);
}

Runner runner_for(const Transform& task) {
  cufftHandle made = 0;
  succeed(task.is_2d ? cufftPlan2d(&made, task.rows, task.columns, CUFFT_C2C)
                     : cufftPlan1d(&made, task.columns, CUFFT_C2C, task.rows));
  const std::shared_ptr<void> plan(nullptr, [made](void*) { cufftDestroy(made); });
  const auto x = on_device(task.x);
  const auto y = on_device<std::complex<float>>(task.x.size());
  const auto start = [=, keep = plan] {
    succeed(cufftExecC2C(made, reinterpret_cast<cufftComplex*>(x.get()),
                         reinterpret_cast<cufftComplex*>(y.get()), CUFFT_FORWARD));
  };
  return giving("cuFFT", start, y, task.x.size());
}

/// Its analysis of the matrix is not timed, nor is tilecl's.
Runner runner_for(const SparseProduct* task) {
  const auto handle = owned<cusparseHandle_t>(cusparseCreate, cusparseDestroy);
  const std::int64_t rows = task->starts.size() - 1;
  const auto starts = on_device(task->starts);
  const auto columns = on_device(task->columns);
  const auto values = on_device(task->values);
  const auto x = on_device(task->x);
  const auto y = on_device<float>(rows);
  const auto matrix = owned<cusparseSpMatDescr_t>(
      [&](auto* made) {
        return cusparseCreateCsr(made, rows, task->x.size(), task->values.size(), starts.get(), columns.get(),
                                 values.get(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                 CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
      },
      cusparseDestroySpMat);
  const auto vector = [](std::int64_t size, float* items) {
    return owned<cusparseDnVecDescr_t>(
        [&](auto* made) { return cusparseCreateDnVec(made, size, items, CUDA_R_32F); }, cusparseDestroyDnVec);
  };
  const auto call = [=, from = vector(task->x.size(), x.get()), to = vector(rows, y.get()),
                     keep = std::tuple(starts, columns, values, x)](auto function, auto last) {
    const float one = 1;
    const float zero = 0;
    succeed(function(handle.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix.get(), from.get(), &zero,
                     to.get(), CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, last));
  };
  std::size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  const auto scratch = on_device<char>(bytes + 1);
  call(cusparseSpMV_preprocess, scratch.get());
  return giving(
      "cuSPARSE", [=] { call(cusparseSpMV, scratch.get()); }, y, rows);
}

}  // namespace

Runners cuda_algebra_peers(const AlgebraTask& task, const std::string& device) {
  if (!select_cuda_device(device)) return {};
  return {std::visit([](const auto& work) { return runner_for(work); }, task)};
}

}  // namespace bench
