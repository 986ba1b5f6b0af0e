#include "host/tune/workloads.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <numeric>
#include <tilecl/elementwise.hpp>
#include <tilecl/reduce.hpp>

#include "host/core/refuse.hpp"
#include "host/ops/call/coerce.hpp"

namespace tilecl::detail {
namespace {

using Settings = std::vector<std::int64_t>;

const Settings group_sizes{1, 32, 64, 128, 256, 512, 1024};
const Settings doublings{1, 2, 4, 8, 16};
const Settings per_unit{1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 128};

/// `a @ b` has a closed form, and no two of its neighbouring rows or columns are alike.
Workload products(const std::string& family, const std::string& dtype, std::vector<Knob> knobs = {},
                  std::string tuning = {}) {
  return {family,
          {{"k", "arange(maximum(side // 4, 70))"},
           {"a", dtype + "((k[:, None] % 5 + 1) * (k % 3))"},
           {"b", dtype + "(k[:, None] % 2 + k % 7)"}},
          {{"a @ b", "(k[:, None] % 5 + 1) * (sum(k % 3 * (k % 2)) + sum(k % 3) * (k % 7))"}},
          std::move(knobs),
          std::move(tuning)};
}

std::vector<Workload> array_workloads() {
  const std::pair<std::string, std::string> digits{"x", "float32(arange(n) % 8)"};
  // The factor is prime, so this shuffles 0 to n - 1.
  const std::pair<std::string, std::string> shuffled{"keys", "uint32(arange(n) * 2654435761 % n)"};
  const std::string digit_sums = "arange(n) // 8 * 28 + arange(n) % 8 * (arange(n) % 8 + 1) // 2";
  return {
      {"element-wise",
       {digits},
       {{"3 * x + 1", "arange(n) % 8 * 3 + 1"}},
       {{"map_group", group_sizes}, {"map_loads", doublings}, {"map_steps", {1, 2, 4, 512, 2048, 8192}}}},
      // Both come out exact if they are correctly rounded.
      {"division and square roots",
       {{"k", "float32(arange(1, 4001))"}},
       {{"k[:, None] * k[:41] / k[:, None]", "k[:41]"}, {"sqrt(k * k)", "k"}}},
      {"minimum and maximum",
       {{"a", "float32([1e-45, 3e-45, -1e-45, 0, 1])"}, {"b", "float32([3e-45, 1e-45, 3e-45, -0.0, -1])"}},
       {{.work = "minimum(a, b)", .answer = "float32([1e-45, 1e-45, -1e-45, -0.0, -1])", .by_bits = true},
        {.work = "maximum(a, b)", .answer = "float32([3e-45, 3e-45, 3e-45, 0, 1])", .by_bits = true}}},
      {"scans, selection and segments",
       {digits, {"whole", "uint32(x)"}, {"offsets", "arange(0, n, 2000)"}},
       {{"cumsum(whole, dtype='uint32')", digit_sums},
        {"x[x < 4]", "arange(n // 8 * 4 + minimum(n % 8, 4)) % 4"},
        {"segment_sum(x, offsets)", "7000"}},
       {{"look_back", {0, 1}},
        {"look_back_ns", {0, 650, 1300, 2600, 4000}},
        {"sub_group", {1, 8, 16, 32}},
        {"scan_steps", doublings},
        {"scan_group", group_sizes},
        {"scan_groups_per_unit", per_unit},
        {"segment_groups_per_unit", per_unit}}},
      {"sorts",
       {shuffled},
       {{"sort(keys)", "arange(n)"}},
       {{"radix_bytes", {4, 16, 32, 48, 64, 96, 128, 144, 160}},
        {"digits_group", group_sizes},
        {"radix_groups_per_unit", per_unit},
        {"radix_group", group_sizes}}},
      {"sorts of rows",
       {{"keys", "int32((arange(n // 2000)[:, None] + arange(2000) * 1009) % 2000)"}},
       {{"sort(keys)", "arange(2000)"}},
       {{"network_bytes", {32, 64, 128, 256, 512}}, {"network_group", group_sizes}}},
      {"reductions",
       {{"x", "float32(arange(side)[:, None] % 2 - arange(side) % 2)"}},
       {{"sum(x)", "0"},
        {"argmax(x)", "side"},
        {"sum(x, axis=0)", "side // 2 - arange(side) % 2 * side"},
        {"sum(x, axis=1)", "arange(side) % 2 * side - side // 2"}},
       {{"fold_groups_per_unit", per_unit},
        {"fold_group", group_sizes},
        {"fold_loads", doublings},
        {"column_group", group_sizes}}},
      {"transposes",
       {{"x", "reshape(int32(arange(n)), (side, side))"}},
       {{"x.T", "arange(side)[:, None] + arange(side) * side"}},
       {{"transpose_side", {16, 32, 64, 128}}, {"transpose_group", group_sizes}}},
      {"histograms",
       {{"x", "float32(arange(n // 256 * 256) * 77 % 256) + 0.5"}},
       {{"histogram(x, 256, (0, 256))[0]", "n // 256"}},
       {{"bins_groups_per_unit", per_unit}, {"bins_group", group_sizes}}},
      {"work in many buffers", {digits}, {{"max(x)", "7"}}, {{"side_queue", {0, 1}}}, "", "alloc=64MiB"},
      {"indexes and searches",
       {{"i", "arange(side * 16)"}},
       {{"(2 * i)[i[::-1]]", "2 * (side * 16 - 1 - i)"}, {"searchsorted(2 * i, i)", "(i + 1) // 2"}}},
      // Philox4x32-10's published answer for a key and a counter of 0.
      {"random numbers",
       {},
       {{"random_bits(4, stream=0)", "array([0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8])"}}},
  };
}

std::vector<Workload> algebra_workloads() {
  return {
      products("products", "float32",
               {{"prefetch_side", {0, 64, 128}},
                {"prefetch_row_bytes", {64, 128, 256}},
                {"prefetch_depth", {8, 16}}},
               "prefetch_first=1"),
      products("integer products", "int32",
               {{"product_side", {32, 64, 128, 256, 512}},
                {"product_depth", {8, 16, 32, 64, 128, 256}},
                {"product_rows", doublings}}),
      products("products on either kernel", "float32",
               {{"prefetch_first", {0, 1}}, {"sgemm_rows", {0, 64, 128}}}),
      products("products of halves", "bfloat16", {{"matrix_units", {0, 1}}}),
      products("products in slices", "float32", {{"three_slices", {0, 1}}}, "slices_least_work=0"),
      {"sparse products",
       {{"at", "arange(n // 20 * 5)"},
        {"A", "sparse(float32(at % 5), at // 5, at // 5 + at % 5 * side, (n // 20, n // 20 + 4 * side))"},
        {"x", "float32(arange(A.shape[1]) // side)"}},
       {{"A @ x", "arange(n // 20) // side * 10 + 30"}},
       {{"sparse_share", {512, 1024, 2048, 4096, 8192}}, {"sparse_group", group_sizes}}},
      {"solvers",
       {{"x", "float32(arange(200) % 7)"}, {"a", "float32(200 * (arange(200)[:, None] == arange(200)) + 1)"}},
       {{"solve(a[::-1], (200 * x + sum(x))[::-1])", "x", 1e-3},
        {"lstsq(a, 200 * x + sum(x))", "x", 1e-3},
        {"sum(cholesky(a) ** 2, axis=1)", "201", 1e-2}}},
      {"Fourier transforms",
       {{"k", "float32(arange(360))"}},
       {{"fft(complex64(k == 1))", "exp(-2j * pi / 360 * k)", 1e-4}}},
  };
}

std::int64_t count_right(const Workload::Problem& problem, const Array& result, const Array& wanted) {
  if (problem.by_bits) {
    const std::vector<float> items = result.to_vector<float>();
    const auto have_equal_bits = [](float a, float b) {
      return std::bit_cast<int>(a) == std::bit_cast<int>(b);
    };
    return std::inner_product(items.begin(), items.end(), wanted.to_vector<float>().begin(), std::int64_t{0},
                              std::plus{}, have_equal_bits);
  }
  return count_nonzero(problem.tolerance > 0 ? abs(result - wanted) < problem.tolerance : result == wanted)
      .item<std::int64_t>();
}

}  // namespace

std::vector<Workload> workloads(bool has_fp64) {
  std::vector<Workload> all = array_workloads();
  std::ranges::move(algebra_workloads(), std::back_inserter(all));
  if (has_fp64) all.push_back(products("double precision", "float64"));
  return all;
}

Trial::Trial(const Context& context, const Workload& workload, std::int64_t side)
    : context_(context), workload_(workload), names_{{"side", side}, {"n", side * side}} {
  for (const auto& [name, expression] : workload.inputs)
    compute_lazy(names_[name] = evaluate(context, expression, names_));
}

Array Trial::result_of(const std::string& expression) const {
  return to_array(context_, evaluate(context_, expression, names_), "the result");
}

void Trial::check() const {
  for (const Workload::Problem& problem : workload_.problems) {
    at_place(problem.work, [&] {
      const Array result = result_of(problem.work).eval();
      // Counting the right items also catches a device that computes nothing.
      const std::int64_t right =
          count_right(problem, result, astype(result_of(problem.answer), result.dtype()));
      if (right == 0 || right != result.size())
        throw Error(ErrorKind::machine, fmt::format("only {} of {} items are right", right, result.size()));
    });
  }
}

double Trial::seconds() const {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds enough(60);
  double product = 1;
  for (const Workload::Problem& problem : workload_.problems) {
    std::vector<double> times;
    for (const Clock::time_point first = Clock::now(); times.size() < 3 || Clock::now() - first < enough;) {
      const Clock::time_point start = Clock::now();
      result_of(problem.work).eval();
      context_.finish();
      times.push_back(std::chrono::duration<double>(Clock::now() - start).count());
    }
    std::ranges::sort(times);
    product *= times[times.size() / 2];
  }
  return std::pow(product, 1 / static_cast<double>(workload_.problems.size()));
}

}  // namespace tilecl::detail
