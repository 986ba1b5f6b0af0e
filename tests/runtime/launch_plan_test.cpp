#include "runtime/launch/launch_plan.hpp"

#include <doctest/doctest.h>

#include <map>

#include "runtime/base/error.hpp"
#include "tests/support/recorded.hpp"

using namespace tilecl::runtime;

namespace {

/// The boxes form a grid whose cuts join up along every axis, so they hold each group once.
void check_plan(const Triple& groups, std::uint64_t group_size, const Limits& limits) {
  const LaunchPlan plan(groups, group_size, limits);
  std::array<std::map<std::uint64_t, std::uint64_t>, 3> cuts;
  std::map<Triple, int> corners;
  for (std::uint64_t number = 0; number < plan.size(); ++number) {
    const GroupBox box = plan[number];
    const std::uint64_t count = box.count[0] * box.count[1] * box.count[2];
    REQUIRE((count > 0 && count <= limits.launch_groups && count * group_size < std::uint64_t{1} << 31));
    REQUIRE((box.count[1] <= 65535 && box.count[2] <= 65535));
    REQUIRE(++corners[box.first] == 1);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      REQUIRE(cuts.at(axis).emplace(box.first.at(axis), box.count.at(axis)).first->second ==
              box.count.at(axis));
    }
  }
  CHECK(plan.size() == cuts[0].size() * cuts[1].size() * cuts[2].size());
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::uint64_t end = 0;
    for (const auto& [first, count] : cuts.at(axis)) REQUIRE(std::exchange(end, first + count) == first);
    CHECK(end == groups.at(axis));
  }
}

}  // namespace

TEST_CASE("ranges of up to 2^33 items are cut within every vendor's limits") {
  for (const Description& device : support::recorded_devices()) {
    for (const std::uint64_t size : {std::uint64_t{1}, std::uint64_t{33}, device.limits.group}) {
      for (const int bits : {0, 16, 31, 32, 33}) {
        const std::uint64_t groups = std::max<std::uint64_t>((std::uint64_t{1} << bits) / size, 2);
        for (const std::uint64_t count : {groups - 1, groups, groups + 1})
          check_plan({count, 1, 1}, size, device.limits);
      }
      check_plan({70000, 70000, 1}, size, device.limits);
      check_plan({3, 65536, 70001}, size, device.limits);
    }
  }
}

TEST_CASE("a range within the limits is one enqueue, and an empty one is none") {
  const Limits limits = support::recorded_devices().back().limits;
  CHECK(LaunchPlan({1000, 1000, 2}, 256, limits).size() == 1);
  CHECK(LaunchPlan({0, 5, 5}, 256, limits).size() == 0);
}

TEST_CASE("launch_groups bounds each enqueue") {
  const Limits limits = lowered(support::recorded_devices().back().limits, "launch_groups=7");
  for (const Triple& groups :
       {Triple{6, 1, 1}, Triple{7, 1, 1}, Triple{8, 1, 1}, Triple{2, 5, 3}, Triple{9, 9, 9}})
    check_plan(groups, 64, limits);
}

TEST_CASE("a group beyond the device's limit is refused") {
  CHECK_THROWS_AS(LaunchPlan({1, 1, 1}, 1025, support::recorded_devices()[2].limits), Error);
}
