#include <algorithm>
#include <chrono>
#include <numeric>
#include <thread>

#include "host/core/round_robin.hpp"
#include "host/engine/rates.hpp"
#include "runtime/device/pacer.hpp"
#include "tests/support/driver.hpp"
#include "tests/support/recorded.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using namespace std::chrono_literals;
using support::check_error;
using support::check_items;
using support::Reference;
using support::total;

namespace {

Reference table(std::int64_t rows, std::int64_t columns) {
  return Reference::generate({rows, columns}, [](const auto& at) { return (at[0] * 31 + at[1] * 7) % 101; });
}

/// Takes minutes on any device.
Array endless(const Context& context) {
  return sum(sin(arange(context, std::int64_t{1} << 50, DType::float32))).eval();
}

}  // namespace

TEST_CASE("a transpose larger than the device and than host memory") {
  const support::Folder spill;
  const support::Variable folder("TILECL_SPILL_DIR", spill.path());
  for (const bool staged : {false, true}) {
    support::Driver driver;
    driver.has_own_memory = staged;
    const Context on({.limits = "memory=128KiB,host_memory=64KiB"});
    const Reference items = table(300, 331);
    const Array turned = transpose(items.on(on, DType::float32)).eval();
    check_items(turned, Reference::generate({331, 300}, [&](const auto& at) {
                  return items.at({at[1], at[0]});
                }));
    CHECK(on.statistics().spilled_bytes > 300 * 331 * 4);
    CHECK(on.statistics().peak_device_bytes <= 128 << 10);
    CHECK(spill.names().empty());
  }
}

TEST_CASE("what fits stays resident while a larger array streams past") {
  support::Driver driver;
  driver.has_own_memory = true;
  const Context on({.limits = "memory=256KiB"});
  const Array small = array(on, std::vector<float>(10000, 1));
  const Array large = array(on, std::vector<float>(500000, 1));
  const auto uploads_for = [&](const Array& x) {
    const std::uint64_t before = on.statistics().uploaded_bytes;
    CHECK(sum(x).item<std::int64_t>() == x.size());
    return on.statistics().uploaded_bytes - before;
  };
  CHECK(on.statistics().uploaded_bytes == 40000);
  CHECK(uploads_for(small) == 0);
  CHECK(uploads_for(large) == 2000000);
  CHECK(uploads_for(small) == 0);
  CHECK(uploads_for(large) < 2000000);
}

TEST_CASE("a CPU reads host memory in place, and writing there changes no other array") {
  const Context on({.device = "cpu"});
  const Array x = array(on, std::vector<int>(5000, 2));
  CHECK(sum(x).item<int>() == 10000);
  CHECK(on.statistics().uploaded_bytes == 0);
  Array y = array(on, std::vector<int>(5000, 2));
  const Array kept = y;
  y.assign({Slice{0, 1000}}, 0);
  CHECK(sum(y).item<int>() == 8000);
  CHECK(sum(kept).item<int>() == 10000);
}

TEST_CASE("a CPU keeps a large file only from its second pass on" * doctest::test_suite("optimised")) {
  constexpr std::uint64_t bytes = 600 << 20;
  const support::Folder folder;
  std::filesystem::resize_file(folder.write("x.bin", "\7"), bytes);
  const Context on({.device = "cpu", .limits = "memory=2GiB", .tuning = "fold_tile_mib=16"});
  const Array x = load(on, folder / "x.bin", {.dtype = DType::uint8});
  CHECK(max(x).item<int>() == 7);
  CHECK(on.statistics().peak_device_bytes < bytes / 4);
  CHECK(min(x).item<int>() == 0);
  CHECK(sum(x).item<int>() == 7);
  CHECK(on.statistics().uploaded_bytes == 2 * bytes);
}

TEST_CASE("devices share one array, whose chunks stay where they are") {
  support::Driver driver;
  driver.has_own_memory = true;
  const Context on({.device = "all", .limits = "alloc=16KiB", .tuning = "unit_rate=1"});
  if (on.devices().size() < 2) {
    MESSAGE("skipped: it needs two devices, as with POCL_DEVICES='pthread pthread'");
    return;
  }
  const Reference items = table(200, 512);
  const Array x = items.on(on, DType::float32);
  check_items(sum((x > 50).eval() * x), items.reduced({0, 1}, [](std::vector<double> all) {
    std::erase_if(all, [](double item) { return item <= 50; });
    return total(all);
  }));
  CHECK(on.statistics().uploaded_bytes == 200 * 512 * 4);
  CHECK(driver.devices_used() > 1);
  for (const int axis : {0, 1}) check_items(sum(x, {axis}), items.reduced({axis}, total));
}

TEST_CASE("shares follow the tuning records") {
  const auto turns_of_cpu = [](bool streams) {
    std::vector<double> rates;
    std::vector<std::string> ignored;
    for (const int index : {3, 0}) {
      const runtime::Description device = support::recorded_devices()[index];
      rates.push_back(detail::rate_of(device, runtime::Tuning(device, "", ignored), streams));
    }
    detail::WeightedRoundRobin round_robin(rates);
    int turns = 0;
    for (int turn = 0; turn < 100; ++turn) turns += static_cast<int>(round_robin.owner(turn));
    return turns;
  };
  CHECK(turns_of_cpu(false) == 0);
  CHECK(turns_of_cpu(true) == 25);
}

TEST_CASE("the pacer cuts only what is long, and learns") {
  const runtime::Pacer pacer(support::recorded_devices().back());
  runtime::Pace pace;
  CHECK(pacer.next(pace, 1e4, 1000000, 1).groups == 1000000);
  const runtime::Pacer::Step first = pacer.next(pace, 1e8, 1000000, 1);
  CHECK((first.wants_timing && first.groups < 1000000));
  runtime::Pacer::learn(pace, 1e8, first.groups, 10 * pacer.slice());
  CHECK(pacer.next(pace, 1e8, 1000000, 1).groups <= first.groups / 10);
}

TEST_CASE("launch_ms cuts a launch, and changes no bit") {
  const auto work = [](const Context& on) {
    return sum(sin(arange(on, 1 << 23, DType::float32))).item<float>();
  };
  const Context paced({.device = "cpu", .limits = "launch_ms=1"});
  CHECK(work(paced) == work(Context({.device = "cpu"})));
  CHECK(paced.statistics().launches > 5);
}

TEST_CASE("cancel stops endless work, whose progress was reported with no lock held") {
  std::atomic<const Context*> context = nullptr;
  std::atomic<bool> has_advanced = false;
  const Context on({.on_progress = [&](const Progress& progress) {
    if (progress.fraction == 0 || progress.ended) return;
    has_advanced = true;
    context.load()->cancel();
  }});
  context = &on;
  const Array kept = arange(on, 4).eval();
  check_error([&] { endless(on); }, {"cancelled"}, ErrorKind::cancelled);
  CHECK(has_advanced);
  check_error([&] { sum(kept); }, {"cancelled"}, ErrorKind::cancelled);
  std::this_thread::sleep_for(200ms);
  on.resume();
  CHECK(kept.to_vector<int>() == std::vector{0, 1, 2, 3});
}

TEST_CASE("a running reduction takes pieces in constant memory") {
  const Context on;
  RunningStatistics running(on, DType::int32);
  check_error([&] { running.min(); }, {"no items"});
  std::uint64_t early_peak = 0;
  for (int piece = 0; piece < 300; ++piece) {
    std::vector<int> items(1000);
    std::iota(items.begin(), items.end(), 1000000000 + 1000 * piece);
    running.push(items);
    if (piece != 9) continue;
    CHECK(running.mean() == doctest::Approx(1000004999.5).epsilon(support::tolerance(1e-15, 1e-6)));
    early_peak = on.statistics().peak_device_bytes;
  }
  running.push(std::vector<int>{});
  CHECK(running.count() == 300000);
  CHECK(running.variance(1) ==
        doctest::Approx(300000.0 * 300001 / 12).epsilon(support::tolerance(1e-12, 1e-3)));
  CHECK(to_text(running.min()) + " " + to_text(running.max()) == "1000000000 1000299999");
  CHECK(on.statistics().peak_device_bytes == early_peak);
  check_error([&] { running.push(std::vector{0.5F}); }, {"float32", "int32"});
}

TEST_CASE("a new array goes straight to a device with room, and threads share the copies of one piece") {
  support::Driver driver;
  driver.has_own_memory = true;
  const Context on({.tuning = "shared_copy_kib=8"});
  const std::vector<float> items = support::Random(1).floats(100'003);
  const Array x = array(on, items);
  CHECK(on.statistics().uploaded_bytes == items.size() * sizeof(float));
  CHECK(x.to_vector<float>() == items);
}

TEST_CASE("snapshots are written beside a loop that changes their array") {
  const support::Folder folder;
  Job::from_text(R"j({"version": 1, "steps": ["x = arange(3000)", {"for": "i", "range": [12], "steps": [
      "x[1:] += 1", {"save": {"x": "{i}.npy"}}, {"save": {"x": "last.npy"}}]}]})j",
                 folder.path())
      .run(support::context());
  for (int pass = 0; pass < 12; ++pass) {
    std::vector<std::int64_t> wanted(3000);
    std::iota(wanted.begin() + 1, wanted.end(), pass + 2);
    CHECK(load(support::context(), folder / (std::to_string(pass) + ".npy")).to_vector<std::int64_t>() ==
          wanted);
  }
  CHECK(folder.read("last.npy") == folder.read("11.npy"));
}
