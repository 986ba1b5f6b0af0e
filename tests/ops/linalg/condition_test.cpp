#include <cmath>

#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

// Solvers speak up about singular matrices, and about no others.

using namespace tilecl;
using support::Reference;

namespace {

/// Keeps the errors and notices of its context.
class Listener {
 public:
  explicit Listener(const std::string& limits = {})
      : context_({.limits = limits, .on_notice = [this](std::string_view text) { heard_ += text; }}) {}

  const Context& context() const { return context_; }

  /// What the work says about a matrix's rank; empty if nothing.
  std::string verdict(const std::function<void()>& work) {
    heard_.clear();
    try {
      work();
    } catch (const Error& error) {
      return error.what();
    }
    return heard_.find("singular") != std::string::npos ? heard_ : "";
  }

 private:
  std::string heard_;
  Context context_;
};

/// The product of two thin matrices of small whole numbers, which is exact and has this rank at most.
Reference of_rank(std::int64_t side, std::int64_t rank, unsigned left_seed, unsigned right_seed) {
  const Reference left = support::small_numbers({side, rank}, left_seed);
  const Reference right = support::small_numbers({side, rank}, right_seed);
  return Reference::generate({side, side}, [&](const auto& at) {
    double sum = 0;
    for (std::int64_t term = 0; term < rank; ++term)
      sum += left.items[at[0] * rank + term] * right.items[at[1] * rank + term];
    return sum;
  });
}

/// Its diagonal dominates before its rows and columns are scaled.
Reference scaled_regular(std::int64_t side, double row_ratio, double column_ratio) {
  const Reference noise = support::small_numbers({side, side});
  return Reference::generate({side, side}, [&](const auto& at) {
    return (noise.at(at) + (at[0] == at[1] ? 10.0 * side : 0)) * std::pow(row_ratio, at[0] % 3 - 1) *
           std::pow(column_ratio, at[1] % 3 - 1);
  });
}

std::vector<DType> real_types() { return {DType::float32, support::widest(DType::float64)}; }

}  // namespace

TEST_CASE("no exactly singular matrix is answered in silence") {
  Listener listener;
  const Context& on = listener.context();
  for (const DType dtype : real_types()) {
    for (const std::int64_t side : {4, 30, 70}) {
      for (unsigned seed = 0; seed < 12; ++seed) {
        INFO(name_of(dtype), " ", side, " ", seed);
        const Array a = of_rank(side, side - 1, seed, seed + 50).on(on, dtype);
        const Array gram = of_rank(side, side - 1, seed, seed).on(on, dtype);
        CHECK(listener.verdict([&] { solve(a, ones(on, {side}, dtype)); })
                  .starts_with("solve: the matrix is singular"));
        CHECK(listener.verdict([&] { inv(gram); }).starts_with("inv: the matrix is singular"));
        CHECK(listener.verdict([&] { cholesky(gram); }).starts_with("cholesky: the matrix is"));
        CHECK(listener.verdict([&] { lstsq(a, ones(on, {side}, dtype)); }).starts_with("lstsq: the matrix"));
      }
    }
  }
}

TEST_CASE("lstsq refuses a column that is the small difference of two large ones") {
  support::Random random(5);
  for (int round = 0; round < 20; ++round) {
    std::vector<float> items;
    for (int row = 0; row < 40; ++row) {
      const auto start = static_cast<float>(random.between(1'000, 100'000));
      const auto span = static_cast<float>(random.between(1, 9));
      items.insert(items.end(), {start, start + span, span});
    }
    const Array a =
        astype(reshape(array(support::context(), items), {40, 3}), support::widest(DType::float64));
    support::check_error([&] { lstsq(a, a[{Slice{}, 0}]); }, {"singular", "column"});
  }
}

TEST_CASE("lstsq speaks up where a poor fit magnifies its errors, and solves weighted equations that hold") {
  Listener listener;
  const Context& on = listener.context();
  // The sides' alternating part is a residual alone.
  const auto row = [](const auto& at) { return 1 + at[1] * (at[0] / 2 % 2) * 0x1p-13; };
  const Array a = Reference::generate({400, 2}, row).on(on, DType::float32);
  const Array residual = astype(arange(on, 400) % 2 * 200 - 100, DType::float32);
  CHECK(listener.verdict([&] { lstsq(a, sum(a, {1})); }) == "");
  CHECK(listener.verdict([&] { lstsq(a, sum(a, {1}) + residual); }).find("fit so poor") != std::string::npos);

  const Array weighted = Reference{{3, 2}, {0x3p30, 0x5p30, 1, 2, 1, 1}}.on(on, DType::float32);
  CHECK(listener.verdict([&] {
    support::check_items(lstsq(weighted, sum(weighted, {1})), {{2}, {1, 1}}, 1e-4);
  }) == "");
  CHECK(listener.verdict([&] { lstsq(weighted, arange(on, 3, DType::float32)); }) != "");
}

TEST_CASE("scaling the rows does not make a large solution overflow") {
  const Array a = Reference{{2, 2}, {0.5, 0.5, 0.5, -0.5}}.on(support::context(), DType::float32);
  support::check_items(solve(a, Reference{{2}, {1.5e38, -1e38}}.on(support::context(), DType::float32)),
                       {{2}, {5e37, 2.5e38}}, 1e-5);
}

TEST_CASE("a notice names the first doubtful matrix of a stack, each time") {
  Listener listener(support::tiny_limits);
  // Every pivot of a unit triangle is sound, but with -1 throughout its inverse doubles from row to row.
  const Reference stack = Reference::generate({9, 8, 8}, [](const auto& at) {
    return at[1] == at[2] ? 1 : at[1] < at[2] && at[0] >= 7 ? -30 : 0;
  });
  const Array a = stack.on(listener.context(), DType::float32);
  for (int round = 0; round < 2; ++round)
    CHECK(listener.verdict([&] { inv(a); }).starts_with("inv: the matrix at 7 is singular, or so nearly"));
}

TEST_CASE("regular matrices whose rows or columns differ in scale are solved in silence") {
  Listener listener;
  const Context& on = listener.context();
  const auto all_ones = [](std::int64_t side) {
    return Reference::generate({side}, [](const auto&) { return 1; });
  };
  for (const std::int64_t side : {3, 70}) {
    CAPTURE(side);
    const Reference rows = scaled_regular(side, 1e12, 1);
    const Array a = rows.on(on, DType::float32);
    const Array b = rows.reduced({1}, support::total).on(on, DType::float32);
    for (const auto solver : {solve, lstsq})
      CHECK(listener.verdict([&] { support::check_items(solver(a, b), all_ones(side), 1e-4); }) == "");
    CHECK(listener.verdict([&] { support::check_items(matmul(inv(a), b), all_ones(side), 1e-4); }) == "");

    const Array columns = scaled_regular(side, 1, 1e12).on(on, DType::float32);
    const Array scales = Reference::generate({side}, [](const auto& at) {
                           return std::pow(1e12, at[0] % 3 - 1);
                         }).on(on, DType::float32);
    const Array sums = scaled_regular(side, 1, 1).reduced({1}, support::total).on(on, DType::float32);
    for (const auto solver : {solve, lstsq})
      CHECK(listener.verdict(
                [&] { support::check_items(solver(columns, sums) * scales, all_ones(side), 1e-4); }) == "");
    CHECK(listener.verdict([&] { cholesky(scaled_regular(side, 1e12, 1e12).on(on, DType::float32)); }) == "");
  }
  // Scaling its rows would make the first two alike.
  const Array graded = Reference{{3, 3}, {1e20, 1, 1, 1e20, 2, 3, 0, 1, 1}}.on(on, DType::float32);
  const Array sides = Reference{{3}, {3, 6, 2}}.on(on, DType::float32);
  CHECK(listener.verdict([&] { support::check_items(solve(graded, sides), {{3}, {0, 1, 1}}, 1e-5); }) == "");
  CHECK(listener.verdict([&] { CHECK(any(isnan(solve(graded * NAN, sides))).item<bool>()); }) == "");
}
