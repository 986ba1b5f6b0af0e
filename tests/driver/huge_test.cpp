#include <fmt/format.h>

#include <algorithm>
#include "tests/support/support.hpp"

// Every family on more than 2^32 items. Only a large card has tiles big enough for 32-bit indexes to
// overflow.

using namespace tilecl;
using support::context;

namespace {

constexpr std::int64_t width = std::int64_t{1} << 28;
constexpr std::int64_t huge = 17 * width;
/// It divides no power of two, so an index that has wrapped finds another item.
constexpr std::int64_t period = 251;

bool skips_without_large_gpu() {
  const DeviceInfo device = context().devices()[0];
  const bool is_large = device.type == "gpu" && device.memory_bytes >= (std::uint64_t{64} << 30);
  if (!is_large) MESSAGE("skipped, as it needs a GPU with 64 GiB");
  return !is_large;
}

/// The stored uint8 line `u` holds i % 251, and `n` is its size.
Values huge_names() {
  return {{"u", astype(arange(context(), huge) % period, DType::uint8).eval()}, {"n", huge}};
}

/// How many of the first `count` items are this one, and their sum.
std::int64_t occurrences(std::int64_t item, std::int64_t count = huge) {
  return (count + period - 1 - item) / period;
}
std::int64_t sum_before(std::int64_t count) {
  return count / period * (period * (period - 1) / 2) + count % period * (count % period - 1) / 2;
}

/// Computes the whole result, and compares its items around both ends and every multiple of 2^28.
void check_huge(const Values& names, const std::string& expression,
                const std::function<std::int64_t(std::int64_t)>& wanted) {
  CAPTURE(expression);
  const Array result = reshape(evaluate(context(), expression, names).array()->eval(), {-1});
  for (std::int64_t edge = 0; edge < result.size() + width; edge += width) {
    const std::int64_t first = std::max<std::int64_t>(std::min(edge, result.size()) - 300, 0);
    const auto items = result[Slice{first, first + 600}].to_vector<std::int64_t>();
    for (std::int64_t at = first; at < first + std::ssize(items); ++at)
      REQUIRE_MESSAGE(items[at - first] == wanted(at), "item ", at);
  }
}

}  // namespace

TEST_CASE("element-wise work and shapes past 2^32 items") {
  if (skips_without_large_gpu()) return;
  const Values names = huge_names();
  check_huge(names, "u + u[::-1]", [](auto at) { return (at % period + (huge - 1 - at) % period) % 256; });
  check_huge(names, "reshape(u, (17, -1)).T", [](auto at) { return (at % 17 * width + at / 17) % period; });
  check_huge(names, "reshape(u, (2**16, -1)).T",
             [](auto at) { return (at % 65536 * (huge >> 16) + at / 65536) % period; });
  check_huge(names, "roll(u, 5)", [](auto at) { return (at + huge - 5) % huge % period; });
  check_huge(names, "u[::2**31 + 1]", [](auto at) { return at * (8 * width + 1) % period; });
}

TEST_CASE("reductions past 2^32 items") {
  if (skips_without_large_gpu()) return;
  const Values names = huge_names();
  for (const std::int64_t rows : {9, 16, 17}) {
    const std::string table = fmt::format("reshape(u[:{0} * 2**28], ({0}, -1))", rows);
    const auto down = [&](std::int64_t column, auto combine) {
      std::int64_t result = 0;
      for (std::int64_t row = 0; row < rows; ++row) result = combine(result, (row * width + column) % period);
      return result;
    };
    check_huge(names, fmt::format("max({}, axis=0)", table),
               [&](auto at) { return down(at, std::ranges::max); });
    check_huge(names, fmt::format("sum({}, axis=0)", table), [&](auto at) { return down(at, std::plus{}); });
  }
  check_huge(names, "sum(u)", [](auto) { return sum_before(huge); });
  check_huge(names, "sum(reshape(u, (-1, 16)), axis=1)",
             [](auto at) { return sum_before(16 * at + 16) - sum_before(16 * at); });
  check_huge(names, "sum(reshape(u, (17, -1)), axis=1)",
             [](auto at) { return sum_before((at + 1) * width) - sum_before(at * width); });
  check_huge(names, "argmax(where(arange(n) == n - 7, 255, u))", [](auto) { return huge - 7; });
}

TEST_CASE("scans, selection and groups past 2^32 items") {
  if (skips_without_large_gpu()) return;
  const Values names = huge_names();
  check_huge(names, "cumsum(u, dtype='uint8')", [](auto at) { return sum_before(at + 1) % 256; });
  check_huge(names, "u[u > 0]", [](auto at) { return at % (period - 1) + 1; });
  check_huge(names, "flatnonzero(u == 3)", [](auto at) { return at * period + 3; });
  check_huge(names, "u[arange(0, n, 1000)]", [](auto at) { return at * 1000 % period; });
  check_huge(names, "bincount(u)", [](auto at) { return occurrences(at); });
  check_huge(names, "histogram(u, 251, (0, 251))[0]", [](auto at) { return occurrences(at); });
  check_huge(names, "segment_sum(u, [5, 9, n - 3, n])", [](auto at) {
    const std::array<std::int64_t, 4> offsets{5, 9, huge - 3, huge};
    return sum_before(offsets.at(at + 1)) - sum_before(offsets.at(at));
  });
  Array marked = *names.at("u").array();
  marked.assign({arange(context(), 0, huge, width)}, 255);
  check_huge({{"m", marked}}, "m", [](auto at) { return at % width == 0 ? 255 : at % period; });
}

TEST_CASE("sorts and searches past 2^32 items") {
  if (skips_without_large_gpu()) return;
  const Values names{{"s", sort(*huge_names().at("u").array())}};
  const auto below = [](std::int64_t item) { return item * (huge / period) + std::min(item, huge % period); };
  check_huge(names, "searchsorted(s, arange(252, dtype='uint8'))", below);
  check_huge(names, "s", [&](auto at) {
    std::int64_t item = 0;
    while (below(item + 1) <= at) ++item;
    return item;
  });
}

TEST_CASE("random numbers past 2^32 items do not repeat") {
  if (skips_without_large_gpu()) return;
  const Array bytes = integers(context(), 0, 256, {huge}, {.dtype = DType::uint8}).eval();
  CHECK(mean(bytes).item<double>() == doctest::Approx(127.5).epsilon(1e-4));
  CHECK(mean(bytes[Slice{0, width}] == bytes[Slice{16 * width}]).item<double>() < 0.005);
}

TEST_CASE("products, solvers and transforms past 2^32 items") {
  if (skips_without_large_gpu()) return;
  const Values names = huge_names();
  const auto sum_of_64 = [](std::int64_t row) { return sum_before(64 * row + 64) - sum_before(64 * row); };
  check_huge(names, "reshape(u, (-1, 64)) @ ones((64, 32), dtype='uint8')",
             [&](auto at) { return sum_of_64(at / 32) % 256; });
  check_huge(names, "round(real(rfft(float32(reshape(u, (-1, 64))))[:, 0]))", sum_of_64);
  check_huge(names,
             "round(solve(reshape(u, (-1, 8, 8)) * eye(8, dtype='float32') + eye(8, dtype='float32'), "
             "full(8, 2**20, 'float32')) ** -1 * 2**20)",
             [](auto at) { return (at / 8 * 64 + at % 8 * 9) % period + 1; });
  check_huge(names, "sparse(uint8([1, 1]), [0, 0], [0, 16], (1, 17)) @ reshape(u, (17, -1))",
             [](auto at) { return (at % period + (16 * width + at) % period) % 256; });
}
