#include <algorithm>
#include <cmath>
#include <complex>
#include <thread>

#include "tests/support/driver.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using support::check_items;
using support::check_refused;
using support::context;
using support::json_of;
using support::Reference;
using support::small_numbers;
using support::typed_json_of;
using support::widest;

namespace {

/// Of two stacks with three axes.
Reference product_of(const Reference& a, const Reference& b) {
  const std::int64_t depth = a.shape[2];
  return Reference::generate({a.shape[0], a.shape[1], b.shape[2]}, [&](const auto& at) {
    const double* row = &a.items[(at[0] * a.shape[1] + at[1]) * depth];
    const double* column = &b.items[at[0] * depth * b.shape[2] + at[2]];
    double sum = 0;
    for (std::int64_t term = 0; term < depth; ++term) sum += row[term] * column[term * b.shape[2]];
    return sum;
  });
}

/// The same items, which lie by columns.
Array by_columns(const Array& x) { return transpose(transpose(x, {0, 2, 1}).eval(), {0, 2, 1}); }

void check_product(const Context& on, DType dtype, const Shape& size) {
  const Reference a = small_numbers({size[0], size[1], size[2]}, 1);
  const Reference b = small_numbers({size[0], size[2], size[3]}, 2);
  const Reference expected = product_of(a, b);
  check_items(matmul(a.on(on, dtype), b.on(on, dtype)), expected);
  check_items(matmul(by_columns(a.on(on, dtype)), by_columns(b.on(on, dtype))), expected);
}

double largest_gap(const Array& a, const Array& b) { return max(abs(a - b)).item<double>(); }

constexpr const char* on_clblast =
    "clblast_side=64,sgemm_rows=16,sgemm_columns=16,sgemm_depth=8,sgemm_group_rows=4,sgemm_group_columns=4,"
    "sgemm_lanes=2,prefetch_first=0";

}  // namespace

TEST_CASE("products on both sides of tiles and blocks") {
  for (const Context& on : support::every_context()) {
    for (const Shape& size : {Shape{1, 5, 5, 5}, {37, 10, 10, 10}, {1, 15, 17, 16}, {2, 65, 63, 33}})
      check_product(on, DType::float32, size);
  }
  check_product(context({}, "cpu"), DType::float32, {1, 257, 129, 255});
  check_product(context({}, "cpu"), DType::float32, {1, 3, 20011, 5});
  check_product(context({}, "cpu"), DType::int64, {3, 7, 20, 9});
}

TEST_CASE("products that load ahead, in packs and item by item") {
  const Context& on = context({}, "gpu,prefetch_side=128,prefetch_first=1");
  check_product(on, DType::float32, {2, 132, 36, 260});
  check_product(on, widest(DType::float64), {2, 65, 19, 33});
  // On two compute units, its last rows are a wave of their own.
  const Array down = arange(on, 550, DType::float32)[{Slice{}, NewAxis{}}];
  const Array across = arange(on, 128, DType::float32) % 5;
  const Array product = matmul(full(on, {550, 1024}, down).eval(), full(on, {1024, 128}, across).eval());
  CHECK(all(product == 1024 * down * across).item<bool>());
}

TEST_CASE("a product runs on two devices") {
  support::Driver driver;
  driver.has_own_memory = true;
  const Context on({.device = "all", .limits = "memory=64KiB", .tuning = "cpu"});
  check_product(on, DType::float32, {1, 128, 128, 128});
  // A CPU beside a GPU is too slow to get a share.
  CHECK(driver.devices_used() >=
        std::ranges::count(on.devices(), context().devices()[0].type, &DeviceInfo::type));
}

TEST_CASE("matmul and dot follow NumPy") {
  CHECK(typed_json_of("int8([[100, 1]]) @ int8([2, 1])") == "int8 [-55]");
  CHECK(json_of("[1, 2] @ array([[1, 2], [3, 4]])") == "[7, 10]");
  CHECK(json_of("matmul(ones((2, 0)), ones((0, 1)))") == "[[0.0], [0.0]]");
  CHECK(json_of("(ones((3, 1, 5, 2)) @ ones((4, 2, 6))).shape") == "[3, 4, 5, 6]");
  CHECK(json_of("dot(ones((2, 3)), ones((4, 3, 5))).shape") == "[2, 4, 5]");
  CHECK(json_of("all(((eye(5) > 0) @ (eye(5) > 0)) == (eye(5) > 0))") == "true");
  check_refused("ones((2, 3)) @ ones((2, 3))", {"(2, 3)", "3 columns", "2 rows"});
  check_refused("2 @ ones(2)", {"scalar"});
}

TEST_CASE("CLBlast is used only once its products have been checked") {
  const support::Folder cache;
  const support::Variable folder("TILECL_CACHE_DIR", cache.path());
  support::Driver driver;
  driver.watched_kernel = "Xgemm";
  const auto multiply = [&](const std::string& limits) {
    constexpr std::uint64_t both_results = 2 * 70 * 110 * sizeof(float);
    driver.watched_launches = 0;
    const Context on({.limits = limits, .tuning = on_clblast});
    check_product(on, DType::float32, {1, 70, 90, 110});
    const bool checks = on.statistics().downloaded_bytes > 2 * both_results;
    return std::string(checks ? "checked" : driver.watched_launches > 0 ? "used" : "unused");
  };
  CHECK(multiply("alloc=256KiB") == "checked");
  CHECK(multiply("alloc=256KiB") == "used");
  CHECK(multiply("alloc=256KiB,clblast=off") == "unused");

  // These limits need a check of their own. Both sets of parameters fail it, and our kernel takes over.
  driver.drops_watched = true;
  CHECK(multiply("alloc=128KiB") == "checked");
  CHECK(multiply("alloc=128KiB") == "unused");
}

TEST_CASE("CLBlast is used by two threads for their first product and transform at once") {
  std::array<double, 2> totals{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(totals.size());
    for (double& total : totals) {
      threads.emplace_back([&total] {
        const Context on({.limits = "alloc=256KiB", .tuning = on_clblast});
        const Array x = ones(on, {64, 64}, DType::float32);
        total = real(fft(matmul(x, x))[{63, 0}]).item<double>();
      });
    }
  }
  CHECK(totals == std::array{4096.0, 4096.0});
}

TEST_CASE("solve, inv and cholesky on both sides of panels") {
  for (const Context& on : {context({}, "cpu,panel_width=4,panel_rows=8"),
                            context("group=8", "gpu,panel_width=4,panel_rows=8")}) {
    for (const std::int64_t side : {1, 4, 5, 9, 21}) {
      CAPTURE(side);
      Reference a = small_numbers({3, side, side}, 4);
      // Without pivoting, the first step would divide by 0.
      if (side > 1) a.items[0] = 0;
      const Reference x = small_numbers({3, side, 2}, 5);
      const Array matrices = a.on(on, widest(DType::float64));
      CHECK(largest_gap(solve(matrices, product_of(a, x).on(on, widest(DType::float64))),
                        x.on(on, widest(DType::float64))) < support::tolerance(1e-10, 1e-2));
      const Array lower = Reference::generate(a.shape, [&](const auto& at) {
                            return at[1] == at[2] ? 20 : at[1] > at[2] ? a.at(at) : 0;
                          }).on(on, widest(DType::float64));
      CHECK(largest_gap(cholesky(matmul(lower, transpose(lower, {0, 2, 1}))), lower) <
            support::tolerance(1e-10, 1e-2));
    }
  }
  CHECK(json_of("inv([[0, 2], [4, 0]])") == "[[0.0, 0.25], [0.5, 0.0]]");
  if (support::skips_without_fp64()) return;
  CHECK(json_of("inv(array([[1e-200, 0], [0, 1e200]]))") == "[[1e+200, 0.0], [0.0, 1e-200]]");
}

TEST_CASE("complex solvers conjugate") {
  const Context& on = context({}, "cpu,panel_width=4,panel_rows=8");
  const auto drawn = [&](const Shape& shape) {
    return (small_numbers(shape, 1).on(on, widest(DType::complex128)) +
            small_numbers(shape, 2).on(on, widest(DType::complex128)) * std::complex(0.0, 1.0))
        .eval();
  };
  const Array a = drawn({9, 20});
  const Array x = drawn({9, 5});
  const Array square = matmul(a, conj(transpose(a)));
  const Array factor = cholesky(square);
  CHECK(largest_gap(matmul(factor, conj(transpose(factor))), square) < support::tolerance(1e-10, 1e-2));
  CHECK(largest_gap(solve(square, matmul(square, x)), x) < support::tolerance(1e-10, 1e-2));
  CHECK(largest_gap(lstsq(transpose(a), matmul(transpose(a), x)), x) < support::tolerance(1e-10, 1e-2));
}

TEST_CASE("singular, indefinite and oversized matrices are errors") {
  check_refused("solve(reshape(arange(1, 10), (3, 3)), ones(3))", {"singular", "column 2"});
  check_refused("inv(stack([eye(2), zeros((2, 2))]))", {"singular", "at 1"});
  check_refused("cholesky([[1, 2], [2, 1]])", {"not positive definite"});
  check_refused("lstsq([[1, 2], [2, 4], [3, 6]], ones(3))", {"singular", "column 1"});
  if (support::has_fp64()) check_refused("inv(100 * eye(100) - 1)", {"singular"});
  check_refused("lstsq(1.0 * ((arange(5000)[:, None] % 3 == arange(4)) | (arange(4) == 3)), ones(5000))",
                {"singular", "column 3"});
  check_refused("inv(ones((2, 3)))", {"square", "(2, 3)"});
  support::check_error([] { inv(eye(context(support::tiny_limits), 64)); }, {"inv", "alloc="});
}

TEST_CASE("lstsq streams rows, and keeps the digits that normal equations lose") {
  CHECK(json_of("round(lstsq([[1, 1, 1, 1]], [8]), 5)") == "[2.0, 2.0, 2.0, 2.0]");
  if (support::skips_without_fp64()) return;
  for (const Context& on : {context({}, "cpu"), context("alloc=4KiB,memory=64KiB", "gpu")}) {
    const Reference powers =
        Reference::generate({2100, 6}, [](const auto& at) { return std::pow(at[0] % 21, at[1]); });
    const Array a = powers.on(on, widest(DType::float64));
    check_items(lstsq(a, sum(a, {1})), {{6}, {1, 1, 1, 1, 1, 1}}, 1e-8);
  }

  CHECK(json_of("round(lstsq([[1e200, 1e200]], [4e200]), 9)") == "[2.0, 2.0]");
  // Each of these bells falls below the normal numbers within some span.
  const Value bells =
      evaluate(context(), "exp(-((linspace(0, 1, 20000)[:, None] - linspace(0, 1, 30)) * 30)**2)");
  CHECK(json_of("max(abs(lstsq(a, sum(a, axis=1)) - 1)) < 1e-9", {{"a", bells}}) == "true");
}

TEST_CASE("cov and corrcoef") {
  if (support::has_fp64())
    CHECK(json_of("cov([1e9, 1e9 + 2, 1e9 + 4], [3.0, 2.0, 1.0])") == "[[4.0, -2.0], [-2.0, 1.0]]");
  CHECK(json_of("corrcoef([[0.0, 3], [2, 2], [4, 1]], rowvar=False)") == "[[1.0, -1.0], [-1.0, 1.0]]");
  check_refused("cov([1, 2], [1, 2, 3])", {"2 observations", "3"});
}
