#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "algebra_peers.hpp"
#include "suite.hpp"

// Dense and sparse products, a linear system and Fourier transforms.
namespace bench {
namespace {

using tilecl::Array;
using tilecl::Context;

/// As many multiply-adds in registers as a product of that side has.
constexpr const char* multiply_add_source = R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void multiply_add(global double* out, double one, int side) {
  double16 sums = (double16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
#pragma unroll 8
  for (int step = 0; step < side; ++step) sums = fma(sums, one, one);
  out[get_global_id(0)] = dot(sums.lo.lo + sums.lo.hi + sums.hi.lo + sums.hi.hi, (double4)1);
})";

Runner sampling(const std::function<Array()>& compute) {
  Runner runner = on_device(compute);
  runner.result = [=] {
    const Array items = reshape(compute(), {-1});
    return real(items[array(items.context(), sample_of(items.size()))]).to_vector<float>();
  };
  return runner;
}

/// `item` gives the result at any position.
Expected at_sample(std::int64_t size, const std::function<double(std::int64_t)>& item, double tolerance,
                   double scale = 0) {
  const std::vector<std::int64_t> positions = sample_of(size);
  Doubles items(positions.size());
#pragma omp parallel for
  for (std::size_t at = 0; at < items.size(); ++at) items[at] = item(positions[at]);
  return {std::ssize(items), [items](std::int64_t at) { return items[at]; }, tolerance, scale};
}

template <class T>
std::vector<T> random_items(std::int64_t count, std::uint64_t seed) {
  const Floats items = random_floats(count, seed);
  return {items.begin(), items.end()};
}

template <class T>
Expected expected_of(const Products<T>& task) {
  const std::int64_t side = task.side;
  return at_sample(
      std::ssize(task.a),
      [&](std::int64_t at) {
        double sum = 0;
        for (std::int64_t term = 0; term < side; ++term)
          sum += static_cast<double>(task.a[at - at % side + term]) *
                 task.b[at - at % (side * side) + term * side + at % side];
        return sum;
      },
      rounding);
}

template <class T>
Suite::MakeRunner multiplying(const Products<T>& task) {
  return [task](const Context& context) {
    const tilecl::Shape shape{task.count, task.side, task.side};
    return sampling(
        [a = array(context, task.a, shape), b = array(context, task.b, shape)] { return matmul(a, b); });
  };
}

class AlgebraCases {
 public:
  explicit AlgebraCases(Suite& suite)
      : suite_(suite), shrink_(suite.settings().shrink), side_(8192 >> shrink_ / 2) {}

  void run() {
    products<float>("sgemm", side_, 1);
    if (suite_.device().fp64) products<double>("dgemm", side_, 1);
    products<float>("small-products", 10, std::max(100000 >> shrink_, 1));
    streamed_product();
    if (suite_.device().fp64) solve();
    transform("fft-image", 1080 >> std::min(shrink_ / 2, 3), 1920 >> std::min(shrink_ / 2, 3), true);
    transform("fft-rows", 65536 >> shrink_, 1024, false);
    if (suite_.wants("spmv-diagonals")) sparse_product("spmv-diagonals", five_diagonals());
    if (suite_.wants("spmv-power-law")) sparse_product("spmv-power-law", power_law());
  }

 private:
  std::vector<Contender> peers(const AlgebraTask& task, const Expected& expected) const {
    Runners runners = suite_.device().type == "cpu" ? openblas_peers(task) : Runners{};
#ifdef TILECL_CUDA_PEERS
    std::ranges::copy(cuda_algebra_peers(task, suite_.device().name), std::back_inserter(runners));
#endif
    std::vector<Contender> all;
    for (const Runner& runner : runners) all.push_back({runner, expected});
    return all;
  }

  template <class T>
  void products(const char* name, int side, int count) {
    if (!suite_.wants(name)) return;
    const std::int64_t size = std::int64_t{count} * side * side;
    const std::vector<T> a = random_items<T>(size, 1);
    const std::vector<T> b = random_items<T>(size, 2);
    const Products<T> task{a, b, side, count};
    const Expected expected = expected_of(task);
    std::vector<Contender> others = peers(task, expected);
    if (std::is_same_v<T, double>) others.push_back(multiply_adds());
    suite_.measure(name, 3.0 * sizeof(T) * static_cast<double>(size), multiplying(task), expected, others);
  }

  Contender multiply_adds() const {
    const Context context = suite_.contexts("").front();
    const std::int64_t items = std::int64_t{side_} * side_ / 16;
    const tilecl::Kernel kernel =
        tilecl::Program::from_text(context, multiply_add_source).kernel("multiply_add");
    Runner runner = sampling([=, side = side_, out = std::make_shared<Array>(zeros(context, {items}))] {
      kernel({.global = {items}}, *out, 1.0, side);
      return (*out)[tilecl::Slice{0, 1}];
    });
    runner.name = "as many multiply-adds in registers";
    return {runner, at_sample(
                        1, [&](std::int64_t) { return 120 + 16.0 * side_; }, 0)};
  }

  void streamed_product() {
    if (!suite_.wants("sgemm-streamed")) return;
    const Floats a = random_floats(std::int64_t{16} * side_ * side_, 1);
    const Products<float> task{a, a, 4 * side_, 1};
    const Expected expected = expected_of(task);
    Runner resident = multiplying(task)(suite_.contexts("").front());
    resident.name = "tilecl, resident";
    const std::size_t bytes = a.size() * sizeof(float);
    suite_.measure(suite_.contexts(fmt::format("memory={}", bytes)), "sgemm-streamed",
                   3.0 * static_cast<double>(bytes), multiplying(task), expected, {{resident, expected}});
  }

  void solve() {
    if (!suite_.wants("solve")) return;
    const std::int64_t side = side_;
    Doubles matrix = random_items<double>(side * side, 1);
    Doubles right(side);
    const auto unknown = [](std::int64_t at) { return static_cast<double>(1 + at % 7); };
    for (std::int64_t row = 0; row < side; ++row) {
      for (std::int64_t column = 0; column < side; ++column) {
        if (column < row) matrix[row * side + column] = matrix[column * side + row];
        right[row] += matrix[row * side + column] * unknown(column);
      }
    }
    const auto ours = [&](const Context& context) {
      return sampling([a = array(context, matrix, {side, side}), b = array(context, right)] {
        return tilecl::solve(a, b);
      });
    };
    const Expected expected = at_sample(side, unknown, rounding);
    suite_.measure("solve", 8.0 * static_cast<double>(matrix.size()), ours, expected,
                   peers(LinearSystem{matrix, right}, expected));
  }

  void transform(const char* name, int rows, int columns, bool is_2d) {
    if (!suite_.wants(name)) return;
    const Floats parts = random_floats(std::int64_t{2} * rows * columns, 1);
    Complexes x(parts.size() / 2);
    for (std::size_t at = 0; at < x.size(); ++at) x[at] = {parts[2 * at] - 0.5F, parts[2 * at + 1] - 0.5F};
    const auto turn = [](std::int64_t step, int length) {
      return std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(step) / length);
    };
    const auto item = [&](std::int64_t at) {
      std::complex<double> sum;
      for (std::int64_t row = is_2d ? 0 : at / columns; row < (is_2d ? rows : at / columns + 1); ++row) {
        // By Horner's rule.
        const std::complex<double> step = turn(at % columns, columns);
        std::complex<double> of_row;
        for (std::int64_t column = columns - 1; column >= 0; --column)
          of_row = of_row * step + std::complex<double>(x[row * columns + column]);
        sum += is_2d ? of_row * turn(at / columns * row, rows) : of_row;
      }
      return sum.real();
    };
    const Expected expected =
        at_sample(std::ssize(x), item, rounding, std::sqrt(is_2d ? rows * columns : columns));
    const auto ours = [&](const Context& context) {
      return sampling(
          [=, given = array(context, x, {rows, columns})] { return is_2d ? fft2(given) : fft(given); });
    };
    suite_.measure(name, 16.0 * static_cast<double>(x.size()), ours, expected,
                   peers(Transform{x, rows, columns, is_2d}, expected));
  }

  /// Of the five-point stencil on a square grid.
  SparseProduct five_diagonals() const {
    const int width = side_ / 2;
    const int rows = width * width;
    SparseProduct task{{0}, {}, {}, random_floats(rows, 2)};
    for (int row = 0; row < rows; ++row) {
      for (const int column : {row - width, row - 1, row, row + 1, row + width}) {
        if (column >= 0 && column < rows) task.columns.push_back(column);
      }
      task.starts.push_back(static_cast<int>(task.columns.size()));
    }
    return task;
  }

  /// Each row's entries are spread at random over all the columns.
  SparseProduct power_law() const {
    const Offsets offsets = power_law_offsets(std::int64_t{1} << (26 - shrink_));
    std::int64_t width = std::ssize(offsets) - 1;
    for (std::size_t row = 1; row < offsets.size(); ++row)
      width = std::max(width, offsets[row] - offsets[row - 1]);
    SparseProduct task{
        {offsets.begin(), offsets.end()}, std::vector<int>(offsets.back()), {}, random_floats(width, 2)};
    const Floats chances = random_floats(offsets.back(), 3);
    for (std::size_t row = 1; row < offsets.size(); ++row) {
      const std::int64_t gap = width / std::max<std::int64_t>(offsets[row] - offsets[row - 1], 1);
      for (std::int64_t at = offsets[row - 1]; at < offsets[row]; ++at)
        task.columns[at] =
            static_cast<int>((at - offsets[row - 1]) * gap +
                             static_cast<std::int64_t>(chances[at] * static_cast<double>(gap)));
    }
    return task;
  }

  void sparse_product(const char* name, SparseProduct task) {
    task.values = random_floats(std::ssize(task.columns), 1);
    const std::int64_t rows = std::ssize(task.starts) - 1;
    const Expected expected = at_sample(
        rows,
        [&](std::int64_t row) {
          double sum = 0;
          for (int at = task.starts[row]; at < task.starts[row + 1]; ++at)
            sum += task.values[at] * task.x[task.columns[at]];
          return sum;
        },
        10 * rounding);
    const auto ours = [&](const Context& context) {
      const Array starts = array(context, task.starts);
      const Array entry_rows =
          repeat(arange(context, rows), starts[tilecl::Slice{1}] - starts[tilecl::Slice{0, -1}]);
      return sampling([a = sparse(array(context, task.values), entry_rows, array(context, task.columns),
                                  {rows, std::ssize(task.x)}),
                       x = array(context, task.x)] { return matmul(a, x); });
    };
    suite_.measure(name, static_cast<double>(8 * (task.values.size() + rows) + 4 * task.x.size()), ours,
                   expected, peers(&task, expected));
  }

  Suite& suite_;
  int shrink_;
  int side_;
};

}  // namespace

void measure_algebra(Suite& suite) { AlgebraCases(suite).run(); }

}  // namespace bench
