#include <future>
#include <thread>

#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;

namespace {

constexpr const char* add_positions =
    "kernel void add(global int* x, long start) { x[get_global_id(0)] += start + get_global_id(0); }";

support::Reference counting_from(std::int64_t first, std::int64_t count) {
  return support::Reference::generate({count}, [=](const auto& at) { return first + at[0]; });
}

}  // namespace

TEST_CASE("a block's code may wait for another thread that uses the context") {
  for (const Context& on : {support::context(), support::context(support::tiny_limits)}) {
    const Kernel add = Program::from_text(on, add_positions).kernel("add");
    Array x = zeros(on, {1000}, DType::int32);
    // They outlive the call, so that a lock fails the test instead of hanging it.
    std::vector<std::future<int>> helpers;
    for_each_block({{x}}, [&](std::int64_t start) {
      helpers.push_back(std::async(std::launch::async, [&] {
        Array own = zeros(on, {10}, DType::int32);
        add({{10}}, own, 0);
        return sum(own).item<int>();
      }));
      REQUIRE(helpers.back().wait_for(std::chrono::minutes(2)) == std::future_status::ready);
      add({{x.size()}}, x, start);
    });
    for (std::future<int>& helper : helpers) CHECK(helper.get() == 45);
    support::check_items(x, counting_from(0, 1000));
  }
}

TEST_CASE("threads run blocks of their own on one context") {
  const Context on({.device = "all", .limits = support::tiny_limits});
  const Kernel add = Program::from_text(on, add_positions).kernel("add");
  std::vector<std::future<Array>> results;
  for (int first = 0; first < 4; ++first) {
    results.push_back(std::async(std::launch::async, [&, first] {
      Array x = full(on, {3000}, first, DType::int32);
      for_each_block({{x}}, [&](std::int64_t start) {
        std::this_thread::yield();
        add({{x.size()}}, x, start);
      });
      return x;
    }));
  }
  for (int first = 0; first < 4; ++first)
    support::check_items(results[first].get(), counting_from(first, 3000));
}

TEST_CASE("an exception from a block's code leaves the array as it was, and the context free") {
  const Context& on = support::context(support::tiny_limits);
  const Kernel add = Program::from_text(on, add_positions).kernel("add");
  Array x = arange(on, 1000, DType::int32);
  const auto fail_halfway = [&](std::int64_t start) {
    if (start > 500) throw std::out_of_range("the caller's own");
    add({{x.size()}}, x, start);
  };
  CHECK_THROWS_WITH(for_each_block({{x}}, fail_halfway), "the caller's own");
  CHECK(std::async(std::launch::async, [&] { return sum(x).item<int>(); }).get() == 499500);
  support::check_items(x, counting_from(0, 1000));
}
