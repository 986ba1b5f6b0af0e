#include <algorithm>
#include <thread>

#include "runtime/program/binary_cache.hpp"
#include "tests/support/driver.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using runtime::BinaryCache;
using support::Folder;
using support::Variable;

namespace {

/// The programs that a fresh context compiles for one small job.
std::uint64_t builds(const char* tuning = "") {
  const Context context({.tuning = tuning});
  CHECK((arange(context, 3) * 2).to_vector<int>() == std::vector{0, 2, 4});
  return context.statistics().builds;
}

}  // namespace

TEST_CASE("a second run compiles nothing, unless its source differs or its entry is damaged") {
  const Folder cache;
  const Variable folder("TILECL_CACHE_DIR", cache.path());
  CHECK(builds() == 1);
  CHECK(builds() == 0);
  // With devices of several kinds, there is also the short verdict of a trial build.
  const std::string name =
      std::ranges::max(cache.names(), {}, [&](const std::string& file) { return cache.read(file).size(); });
  const std::string entry = cache.read(name);
  std::string flipped = entry;
  flipped[flipped.size() / 2] ^= 1;
  for (const std::string& damaged : {flipped, entry.substr(0, entry.size() / 2), std::string()}) {
    cache.write(name, damaged);
    CHECK(builds() == 1);
    CHECK(builds() == 0);
  }
  CHECK(builds("map_group=2") == 1);
}

TEST_CASE("a binary that PoCL gave without its bitcode is compiled again") {
  const Folder cache;
  const Variable folder("TILECL_CACHE_DIR", cache.path());
  support::Driver driver;
  driver.loses_bitcode = true;
  CHECK(builds() == 1);
  if (driver.binaries_without_bitcode == 0) {
    MESSAGE("skipped: the device's binaries are not PoCL's");
    return;
  }
  driver.loses_bitcode = false;
  CHECK(builds() == 1);
  CHECK(builds() == 0);
}

TEST_CASE("a build that fails without a complaint is tried again, but not for ever") {
  const Folder cache;
  const Variable folder("TILECL_CACHE_DIR", cache.path());
  const Context context;
  support::Driver driver;
  driver.failing_builds = 100;
  support::check_error([&] { (arange(context, 3) * 2).eval(); },
                       {"trivial kernel", "CL_BUILD_PROGRAM_FAILURE"}, ErrorKind::machine);
  driver.failing_builds = 2;
  CHECK(builds() == 1);
}

TEST_CASE("contexts that need one kernel at once compile it once") {
  const Folder cache;
  const Variable folder("TILECL_CACHE_DIR", cache.path());
  std::atomic<std::uint64_t> total = 0;
  {
    const std::jthread one([&] { total += builds(); });
    const std::jthread other([&] { total += builds(); });
  }
  CHECK(total == 1);
}

TEST_CASE("a cache that cannot be written is done without") {
  const Folder folder;
  // Permissions do not bind root, but nobody can make a folder inside a file.
  const Variable cache("TILECL_CACHE_DIR", folder.write("file", "") / "cache");
  CHECK(builds() == 1);
  CHECK(builds() == 1);
}

TEST_CASE("simultaneous writers never show a reader half an entry") {
  const Folder folder;
  const BinaryCache::Binary binary(100000, 7);
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> writers;
  writers.reserve(4);
  for (int writer = 0; writer < 4; ++writer) {
    writers.emplace_back([&] {
      const BinaryCache cache(folder.path());
      for (int round = 0; round < 50; ++round) {
        cache.store("key", binary);
        wrong += cache.find("key") == binary ? 0 : 1;
      }
    });
  }
  writers.clear();
  CHECK(wrong == 0);
  CHECK(folder.names().size() == 1);
  CHECK(BinaryCache(folder.path()).find("another key").empty());
}

TEST_CASE("TILECL_KERNEL_DIR replaces the built-in kernels, and an error names the file and line") {
  const Folder kernels;
  std::filesystem::copy(SOURCE_FOLDER "/kernels", kernels.path(), std::filesystem::copy_options::recursive);
  kernels.write("elementwise/map.cl", "#include \"lib/packs.cl\"\n\noops oops;\n");
  const Variable folder("TILECL_KERNEL_DIR", kernels.path());
  support::check_error([] { builds(); }, {"elementwise/map.cl:3", "oops"});
}

TEST_CASE("a plan's kernels are built side by side, and run in order") {
  const Context context({.tuning = "build_threads=2"});
  const Array x = reshape(arange(context, 6000, DType::int32), {100, 60}).eval();
  support::Driver driver;
  driver.awaited_builds = 2;
  const Array centred = (x - min(x, {.axis = 0}) + sum(x, {.axis = 1, .keepdims = true})).eval();
  CHECK(driver.has_met_awaited_builds);
  CHECK(centred[{2, 7}].item<int>() == 120 + (120 + 179) * 30);
}

TEST_CASE("a launch that waits for a failed build is not lost") {
  const Folder cache;
  const Variable folder("TILECL_CACHE_DIR", cache.path());
  const Context context({.tuning = "build_threads=2"});
  const Array x = arange(context, 3) * 2;
  support::Driver driver;
  driver.failing_builds = 1000;
  support::check_error([&] { x.eval(); }, {"cannot build"}, ErrorKind::machine);
  driver.failing_builds = 0;
  CHECK(x.to_vector<int>() == std::vector{0, 2, 4});
}

TEST_CASE("sizes and scalars are arguments, not source") {
  const Context context;
  const auto work = [&](int count, double scale) {
    return sum(arange(context, count, DType::float32) * scale + 2).item<double>();
  };
  CHECK(work(100, 2) == 10100);
  const Folder cache;
  const Variable folder("TILECL_CACHE_DIR", cache.path());
  const std::uint64_t before = context.statistics().builds;
  CHECK(work(1001, 3) == 1503502);
  CHECK(context.statistics().builds == before);
}
