#include <bit>
#include <cmath>

#include "tests/support/driver.hpp"
#include "tests/support/support.hpp"

// Products on matrix units, of halves, and with fused code.
using namespace tilecl;
using support::context;

namespace {

/// Matrices in C order on the host.
struct HostMatrix {
  std::int64_t rows;
  std::int64_t columns;
  std::vector<float> items;

  template <class Item>
  static HostMatrix of(std::int64_t rows, std::int64_t columns, Item item) {
    HostMatrix matrix{rows, columns, {}};
    for (std::int64_t at = 0; at < rows * columns; ++at)
      matrix.items.push_back(static_cast<float>(item(at / columns, at % columns)));
    return matrix;
  }

  float at(std::int64_t row, std::int64_t column) const { return items[row * columns + column]; }
  Array on(const Context& device) const { return array(device, items, {rows, columns}); }
  Array by_columns_on(const Context& device) const {
    return transpose(of(columns, rows, [&](auto row, auto column) { return at(column, row); }).on(device));
  }
};

/// In double precision, with each product passed through `term`.
template <class Term = std::identity>
std::vector<double> host_product(const HostMatrix& a, const HostMatrix& b, Term term = {}) {
  std::vector<double> sums(a.rows * b.columns);
  for (std::int64_t at = 0; at < std::ssize(sums); ++at) {
    for (std::int64_t inner = 0; inner < a.columns; ++inner)
      sums[at] += term(static_cast<double>(a.at(at / b.columns, inner)) * b.at(inner, at % b.columns));
  }
  return sums;
}

HostMatrix whole_numbers(std::int64_t rows, std::int64_t columns, int largest, unsigned seed) {
  support::Random random(seed);
  return HostMatrix::of(rows, columns, [&](auto, auto) { return random.between(-largest, largest); });
}

/// Normally distributed, times powers of two up to 2^±spread.
HostMatrix spread_numbers(std::int64_t rows, std::int64_t columns, int spread, unsigned seed) {
  support::Random random(seed);
  std::normal_distribution<double> normal;
  return HostMatrix::of(rows, columns, [&](auto, auto) {
    return std::ldexp(normal(random.engine()), static_cast<int>(random.between(-spread, spread)));
  });
}

/// The device's own matrix units if it has any that are tested, and else the emulation.
const Context& with_units() {
  const bool is_nvidia = context().devices()[0].platform == "NVIDIA CUDA";
  return context({},
                 std::string(is_nvidia ? "" : "gpu,matrix_units=7,") + "three_slices=1,slices_least_work=0");
}

const Context& with_plain_warps() { return context({}, "gpu,matrix_units=0,prefetch_first=1"); }

/// The root mean square of each entry's error over the sum of its terms' sizes.
double error_of(const Array& result, const HostMatrix& a, const HostMatrix& b) {
  const std::vector<double> exact = host_product(a, b);
  const std::vector<double> sizes = host_product(a, b, [](double term) { return std::abs(term); });
  const std::vector<double> items = result.to_vector<double>();
  double squares = 0;
  for (std::size_t at = 0; at < items.size(); ++at)
    squares += std::pow((items[at] - exact[at]) / sizes[at], 2);
  return std::sqrt(squares / static_cast<double>(items.size()));
}

std::vector<std::uint32_t> bits_of(const Array& x) {
  std::vector<std::uint32_t> bits;
  for (const float item : x.to_vector<float>())
    bits.push_back(std::isnan(item) ? 1 : std::bit_cast<std::uint32_t>(item));
  return bits;
}

template <class Work>
std::uint64_t launches_of(const Context& on, Work work) {
  const std::uint64_t before = on.statistics().launches;
  work();
  return on.statistics().launches - before;
}

}  // namespace

TEST_CASE("products on matrix units are exact for whole numbers, in any layout") {
  const Context& on = with_units();
  // These need two slices each.
  const HostMatrix a = whole_numbers(68, 72, 400, 1);
  const HostMatrix b = whole_numbers(72, 76, 400, 2);
  CHECK(matmul(a.on(on), b.on(on)).to_vector<double>() == host_product(a, b));
  const HostMatrix odd_a = whole_numbers(67, 75, 400, 3);
  const HostMatrix odd_b = whole_numbers(75, 35, 400, 4);
  CHECK(matmul(odd_a.by_columns_on(on), odd_b.by_columns_on(on)).to_vector<double>() ==
        host_product(odd_a, odd_b));
}

TEST_CASE("slices keep all digits, and leave special numbers to plain arithmetic") {
  const Context& on = with_units();
  HostMatrix a = spread_numbers(192, 128, 60, 1);
  CHECK(matmul(a.on(on), eye(on, 128, {.dtype = DType::float32})).to_vector<float>() == a.items);

  // Each tile of 64 rows meets another reason: no finite sum, lost digits, and denormal sums.
  a = whole_numbers(192, 128, 9, 2);
  a.items[5] = INFINITY;
  a.items[300] = NAN;
  std::ranges::fill(std::span(a.items).subspan(64 * 128, 128), 0x1.000002p-120F);
  std::ranges::fill(std::span(a.items).subspan(128 * 128, 128), 0x1.234568p-70F);
  const HostMatrix b = HostMatrix::of(128, 128, [](auto row, auto column) {
    return row != column ? 0 : column < 64 ? 0x1p100 : 0x1.fp-70;
  });
  const Array product = matmul(a.on(on), b.on(on));
  CHECK(bits_of(product) == bits_of(matmul(a.on(with_plain_warps()), b.on(with_plain_warps()))));
  CHECK(product[{0, 5}].item<float>() == INFINITY);
  CHECK(product[{64, 0}].item<float>() == 0x1.000002p-20F);
}

TEST_CASE("slices are as accurate as plain arithmetic, and precision= trades digits") {
  const Context& on = with_units();
  for (const int spread : {0, 55}) {
    const HostMatrix a = spread_numbers(64, 1024, spread, 1);
    const HostMatrix b = spread_numbers(1024, 64, spread, 2);
    CHECK(error_of(matmul(a.on(on), b.on(on)), a, b) <=
          error_of(matmul(a.on(with_plain_warps()), b.on(with_plain_warps())), a, b));
  }
  const HostMatrix a = spread_numbers(64, 64, 0, 3);
  const auto error_with = [&](const std::string& precision) {
    return error_of(*evaluate(on, "matmul(a, a, precision='" + precision + "')", {{"a", a.on(on)}}).array(),
                    a, a);
  };
  CHECK(error_with("tf32") < 1e-5);
  CHECK(error_with("bfloat16") == doctest::Approx(4e-4).scale(0).epsilon(0.5));
  support::check_refused("matmul(eye(2), eye(2), precision='low')", {"precision", "tf32"});
}

TEST_CASE("products of halves are summed in float32, and rounded once") {
  const HostMatrix a = whole_numbers(72, 96, 100, 1);
  const HostMatrix b = whole_numbers(96, 40, 10, 2);
  const auto check_on = [&](const Context& on, DType dtype, int digits, std::int64_t columns) {
    const Array result =
        matmul(astype(a.on(on), dtype).eval(), astype(b.on(on), dtype).eval()[{Slice{}, Slice{0, columns}}]);
    CHECK(result.dtype() == dtype);
    std::vector<double> expected = host_product(
        a, HostMatrix::of(96, columns, [&](auto row, auto column) { return b.at(row, column); }));
    for (double& sum : expected) {
      const int shift = sum == 0 ? 0 : digits - 1 - std::ilogb(sum);
      sum = std::ldexp(std::nearbyint(std::ldexp(sum, shift)), -shift);
    }
    CHECK(result.to_vector<double>() == expected);
  };
  check_on(with_units(), DType::float16, 11, 40);
  check_on(with_units(), DType::bfloat16, 8, 39);
  check_on(with_plain_warps(), DType::float16, 11, 40);
  check_on(context(), DType::bfloat16, 8, 1);
  check_on(context("alloc=8KiB"), DType::float16, 11, 40);
}

TEST_CASE("a matrix times its own transpose is computed once, and is symmetric") {
  for (const Context& on :
       {with_units(), context({}, "cpu,product_side=64"), context("alloc=32KiB", "cpu,product_side=64")}) {
    const HostMatrix x = whole_numbers(80, 150, 400, 1);
    const HostMatrix turned =
        HostMatrix::of(150, 80, [&](auto row, auto column) { return x.at(column, row); });
    const Array given = x.on(on);
    CHECK(matmul(transpose(given), given).to_vector<double>() == host_product(turned, x));
  }
  const Array x = spread_numbers(80, 150, 0, 2).on(with_units());
  const Array gram = matmul(transpose(x), x);
  CHECK(bits_of(gram) == bits_of(transpose(gram)));
}

TEST_CASE("element-wise code fuses before and after a product") {
  const Context& on = with_plain_warps();
  const HostMatrix a = whole_numbers(128, 20, 9, 1);
  const HostMatrix b = whole_numbers(20, 512, 9, 2);
  const HostMatrix row = whole_numbers(1, 512, 9, 3);
  const Array left = a.on(on).eval();
  const Array right = b.on(on).eval();
  const Array bias = row.on(on).eval();
  // A padded term would show as 1.
  std::vector<double> expected = host_product(
      HostMatrix::of(128, 20, [&](auto down, auto across) { return 2 * a.at(down, across) + 1; }),
      HostMatrix::of(20, 512,
                     [&](auto down, auto across) { return b.at(down, across) - row.at(0, across); }));
  const std::vector<double> sums = expected;
  for (std::size_t at = 0; at < expected.size(); ++at)
    expected[at] = std::max(expected[at] + row.items[at % 512], 0.0);

  const Array fused = maximum(matmul(2 * left + 1, right - bias) + bias, 0);
  CHECK(launches_of(on, [&] { fused.eval(); }) == 1);
  CHECK(fused.to_vector<double>() == expected);

  SUBCASE("a product that has another reader runs once") {
    const Array product = matmul(2 * left + 1, right - bias);
    const Array raised = maximum(product + bias, 0);
    CHECK(launches_of(on, [&] { eval_together({raised, product}); }) == 2);
    CHECK(raised.to_vector<double>() == expected);
    CHECK(product.to_vector<double>() == sums);
  }
  SUBCASE("it does not see later writes") {
    Array operand = (left + 0).eval();
    Array added = (bias + 0).eval();
    const Array waiting = maximum(matmul(2 * operand + 1, right - bias) + added, 0);
    added.assign({0}, 100);
    operand.assign({0}, 100);
    CHECK(waiting.to_vector<double>() == expected);
  }
}

TEST_CASE("loops around a product settle on a few kernels") {
  const support::Folder cache;
  const support::Variable folder("TILECL_CACHE_DIR", cache.path());
  const Context on({.tuning = "gpu,matrix_units=0,prefetch_first=1"});
  const Array x = ones(on, {256, 16}, DType::float32).eval();
  const Array steps = arange(on, 64, DType::float32).eval();
  Array weights = ones(on, {16, 256}, DType::float32).eval();
  Array bias = zeros(on, {256}, DType::float32).eval();
  std::uint64_t settled_builds = 0;
  for (int pass = 1; pass <= 16; ++pass) {
    weights = weights + steps[1];
    bias = bias - 1;
    CHECK((matmul(x, weights) + bias).to_vector<float>()[300] == static_cast<float>(16 * (1 + pass) - pass));
    if (pass == 8) settled_builds = on.statistics().builds;
  }
  CHECK(on.statistics().builds == settled_builds);

  // Code on a product that is held fuses into its reader instead.
  const Array product = matmul(x, weights);
  const Array total = max(product - 2);
  CHECK(launches_of(on, [&] { CHECK(total.item<float>() == 16 * 17 - 2); }) == 1);
}

TEST_CASE("fused code rounds as it does alone, also in thin and flat products") {
  const Context& on = with_plain_warps();
  const Array tall = spread_numbers(7000, 24, 0, 1).on(on).eval();
  const Array thin = spread_numbers(24, 10, 0, 2).on(on).eval();
  const Array shift = spread_numbers(7000, 1, 0, 3).on(on).eval();
  const Array apart = (matmul((tall * 0.3 + shift).eval(), thin).eval() * 0.7 + shift).eval();
  const Array fused = matmul(tall * 0.3 + shift, thin) * 0.7 + shift;
  CHECK(bits_of(fused) == bits_of(apart));
  const Array flat = matmul(transpose(thin), transpose(tall * 0.3 + shift)) * 0.7 + transpose(shift);
  CHECK(bits_of(transpose(flat)) == bits_of(apart));
}

TEST_CASE("matrix units that fail their check are not used") {
  const support::Folder cache;
  const support::Variable folder("TILECL_CACHE_DIR", cache.path());
  const Context on({.tuning = "gpu,matrix_units=7,three_slices=1,slices_least_work=0"});
  const HostMatrix a = whole_numbers(64, 64, 9, 1);
  const Array given = a.on(on).eval();
  {
    support::Driver driver;
    driver.watched_kernel = "multiply";
    driver.drops_watched = true;
    matmul(given, given).eval();
  }
  // Slices would take a second launch.
  CHECK(launches_of(on, [&] { CHECK(matmul(given, given).to_vector<double>() == host_product(a, a)); }) == 1);
}

// tools/check-vendors gives the sources of these attempts to the vendors' compilers.
TEST_CASE("matrix units that a device lacks are not used") {
  if (context().devices()[0].type == "gpu" && context().devices()[0].platform != "NVIDIA CUDA") {
    MESSAGE("skipped: this device may have some of them");
    return;
  }
  const HostMatrix a = whole_numbers(64, 64, 3, 1);
  for (const char* units : {"3", "4", "5", "6"}) {
    const Context on({.tuning = std::string("gpu,three_slices=1,slices_least_work=0,matrix_units=") + units});
    for (const DType dtype : {DType::float32, DType::float16}) {
      const Array given = astype(a.on(on), dtype).eval();
      CHECK(matmul(given, given).to_vector<double>() == host_product(a, a));
    }
  }
}
