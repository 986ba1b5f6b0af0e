#include <chrono>
#include <thread>

#include "tests/support/driver.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using support::Reference;

namespace {

const Reference items = Reference::generate({40, 130}, [](const auto& at) { return at[0] - at[1]; });

/// Uploads, evicts, packs, maps, folds in both ways and downloads.
void check_work(const Array& x) {
  const Array y = (x + 1).eval();
  const std::vector<int> sums = sum(y, {0}).to_vector<int>();
  const int total = sum(transpose(y) * transpose(x)).item<int>();
  CHECK(sums.front() + sums.back() == 820 + 820 - 129 * 40);
  CHECK(total == 18311800);
}

/// A driver may release its buffers a moment after the last handle has gone.
bool releases_everything(const support::Driver& driver) {
  for (int attempt = 0; attempt < 2000 && driver.memory->live_buffers > 0; ++attempt)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return driver.memory->live_buffers == 0;
}

}  // namespace

TEST_CASE("each launch and transfer fails in turn") {
  support::Driver driver;
  driver.has_own_memory = true;
  {
    const Context on({.device = "all", .limits = "memory=32KiB"});
    int errors = 0;
    for (std::int64_t position = 1;; ++position) {
      CAPTURE(position);
      const Array x = items.on(on, DType::int32);
      driver.failing_command = driver.commands + position;
      try {
        check_work(x);
        if (driver.commands < driver.failing_command) break;
      } catch (const Error& error) {
        ++errors;
        REQUIRE(error.kind() == ErrorKind::machine);
        REQUIRE(std::string(error.what()).find("CL_OUT_OF_RESOURCES") != std::string::npos);
        check_work(x);
      }
    }
    CHECK(errors > 30);
  }
  CHECK(releases_everything(driver));
}

TEST_CASE("another process takes the memory in mid-work") {
  support::Driver driver;
  driver.has_own_memory = true;
  const Context on({.limits = "alloc=2KiB"});
  const Array x = items.on(on, DType::int32);
  driver.memory->free_bytes = 16 << 10;
  check_work(x);
  const Context starved;
  driver.memory->free_bytes = 0;
  support::check_error([&] { arange(starved, 9).eval(); }, {"CL_MEM_OBJECT_ALLOCATION_FAILURE", "memory="},
                       ErrorKind::machine);
}

TEST_CASE("memory that the driver frees late is waited for") {
  support::Driver driver;
  driver.has_own_memory = true;
  const Context on;
  CHECK(arange(on, 3).to_vector<int>() == std::vector{0, 1, 2});
  driver.memory->late_refusals = 6;
  CHECK(arange(on, 1000).eval().to_vector<int>().back() == 999);
  CHECK(driver.memory->late_refusals <= 0);
}

TEST_CASE("an array whose assignment failed halfway refuses to be read, and its copies are whole") {
  support::Driver driver;
  const Context on({.limits = "alloc=2KiB"});
  Array x = items.on(on, DType::int32);
  const Array kept = x;
  on.cancel();
  support::check_error([&] { x.assign({Slice{}}, 0); }, {"cancelled"}, ErrorKind::cancelled);
  on.resume();
  support::check_items(x, items);
  driver.failing_command = driver.commands + 3;
  support::check_error([&] { x.assign({Slice{}}, 0); }, {"CL_OUT_OF_RESOURCES"}, ErrorKind::machine);
  support::check_error([&] { x.to_vector<int>(); }, {"assignment"});
  support::check_items(kept, items);
}
