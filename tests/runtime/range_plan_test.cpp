#include "runtime/launch/range_plan.hpp"

#include "runtime/base/error.hpp"
#include "tests/support/recorded.hpp"
#include "tests/support/support.hpp"

using namespace tilecl::runtime;

TEST_CASE("a chosen local size divides the range and fits the device") {
  support::Random random(1);
  for (Description device : support::recorded_devices()) {
    device.axis_items = {1024, 1024, 64};
    for (int round = 0; round < 200; ++round) {
      Range range{3};
      for (std::uint64_t& size : range.global) size = random.between(0, random.one_in(2) ? 3 : 4096);
      const Range planned = with_local(range, {.most_items = 128}, device);
      CHECK(planned.group_items() <= 128);
      CHECK(planned.local[2] <= 64);
      for (int axis = 0; axis < 3; ++axis)
        CHECK(planned.groups()[axis] * planned.local[axis] == range.global[axis]);
    }
    CHECK(with_local({1, {10007, 1, 1}}, {.most_items = 256}, device).local == Triple{1, 1, 1});
    CHECK(with_local({2, {4096, 4096, 1}}, {.most_items = 256}, device).local == Triple{64, 4, 1});
  }
}

TEST_CASE("a range is split where some driver would go wrong") {
  constexpr std::uint64_t two_to_31 = std::uint64_t{1} << 31;
  for (const Description& device : support::recorded_devices()) {
    CHECK(passed_limit({1, {two_to_31 - 64, 1, 1}, {64, 1, 1}}, device.limits).empty());
    CHECK(!passed_limit({1, {two_to_31, 1, 1}, {64, 1, 1}}, device.limits).empty());
    CHECK(!passed_limit({2, {1, 65536, 1}, {1, 1, 1}}, device.limits).empty());
    CHECK(!passed_limit({1, {64, 1, 1}, {64, 1, 1}, {two_to_31, 0, 0}}, device.limits).empty());
  }
}

TEST_CASE("blocks that share variables keep one local size where each size has its own") {
  const std::vector<Description> devices = support::recorded_devices();
  const Range block{.global = {1024, 1, 1}, .shares_variables = true};
  CHECK(with_local(block, {.most_items = 256}, devices[0]).local[0] == 1);
  CHECK(with_local(block, {.most_items = 256}, devices[3]).local[0] == 256);
}

TEST_CASE("only NVIDIA and ROCm run groups beyond the size that they report for a kernel") {
  for (const Description& device : support::recorded_devices()) {
    const auto plan = [&] { return with_local({1, {256, 1, 1}, {256, 1, 1}}, {.most_items = 128}, device); };
    if (device.vendor == Vendor::nvidia || device.name == "gfx1030") {
      CHECK(plan().local[0] == 256);
    } else {
      CHECK_THROWS_AS(plan(), tilecl::runtime::Error);
    }
  }
}
