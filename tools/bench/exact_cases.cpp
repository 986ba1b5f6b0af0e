#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <random>

#include "suite.hpp"

// Exact sums, beside the peers' plain ones.
namespace bench {
namespace {

/// Normally distributed, or with exponents spread evenly over all that keep the sum finite.
template <class T>
std::vector<T> summands(std::int64_t count, bool is_wide) {
  constexpr std::int64_t block = 1 << 16;
  using Limits = std::numeric_limits<T>;
  std::vector<T> items(count);
#pragma omp parallel for
  for (std::int64_t first = 0; first < count; first += block) {
    std::mt19937_64 engine(first);
    std::normal_distribution<T> normal;
    std::uniform_int_distribution exponent(Limits::min_exponent - Limits::digits, Limits::max_exponent - 16);
    for (std::int64_t at = first; at < std::min(first + block, count); ++at)
      items[at] = std::ldexp(normal(engine), is_wide ? exponent(engine) : 0);
  }
  return items;
}

/// It sums the significands of each exponent, and then those sums, as integers.
template <class T>
T nearest_to_sum(const std::vector<T>& items) {
  using boost::multiprecision::cpp_int;
  using Limits = std::numeric_limits<T>;
  constexpr int least = Limits::min_exponent - 2 * Limits::digits;
  std::vector<boost::multiprecision::int128_t> sums(Limits::max_exponent - least);
#pragma omp parallel
  {
    decltype(sums) own(sums.size());
#pragma omp for
    for (const T item : items) {
      int exponent = 0;
      const T fraction = std::frexp(item, &exponent);
      own[exponent - Limits::digits - least] += static_cast<std::int64_t>(fraction * (1LL << Limits::digits));
    }
#pragma omp critical
    std::ranges::transform(sums, own, sums.begin(), std::plus{});
  }
  cpp_int whole;
  for (std::size_t shift = sums.size(); shift-- > 0;) whole = whole * 2 + sums[shift];
  // The last of 63 bits stands for all that follow, so that the conversion rounds once.
  const cpp_int size = abs(whole);
  const int dropped = size == 0 ? 0 : std::max(static_cast<int>(msb(size)) - 62, 0);
  const auto kept =
      static_cast<std::int64_t>(size >> dropped) | ((size >> dropped << dropped) != size ? 1 : 0);
  return std::ldexp(static_cast<T>(whole.sign() * kept), dropped + least);
}

template <class T>
void exact_case(Suite& suite, const std::string& name, bool is_wide) {
  constexpr bool is_double = std::is_same_v<T, double>;
  if (!suite.wants(name) || (is_double && !suite.device().fp64)) return;
  const std::int64_t count = std::int64_t{1} << (28 - suite.settings().shrink);
  const std::vector<T> items = summands<T>(count, is_wide);
  const T expected = nearest_to_sum(items);
  const auto ours = [&](const tilecl::Context& context) {
    const auto found = std::make_shared<T>();
    return Runner{
        {},
        [=, x = tilecl::array(context, items)] { *found = sum(x, {.exact = true}).template item<T>(); },
        [=] { return Floats{*found == expected ? 1.0F : 0.0F}; }};
  };
  // A plain sum takes as long whatever its items, and on these its answer can be checked.
  const Floats plain = random_floats(count, 1);
  const double plain_sum = total(count, [&](std::int64_t at) { return plain[at]; });
  suite.measure(
      name, static_cast<double>(count) * sizeof(T), ours, one(1, 0),
      suite.peers({is_double ? Work::double_sum : Work::sum, &plain}, one(plain_sum, peer_rounding)));
}

}  // namespace

void measure_exact_sums(Suite& suite) {
  exact_case<float>(suite, "exact-float32", false);
  exact_case<float>(suite, "exact-float32-wide", true);
  exact_case<double>(suite, "exact-float64", false);
  exact_case<double>(suite, "exact-float64-wide", true);
}

}  // namespace bench
