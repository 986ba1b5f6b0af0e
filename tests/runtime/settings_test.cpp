#include "host/driver/tuning.hpp"
#include "host/passes/tuning.hpp"
#include "runtime/base/error.hpp"
#include "runtime/device/choice.hpp"
#include "runtime/device/tuning.hpp"
#include "tests/support/driver.hpp"
#include "tests/support/recorded.hpp"
#include "tests/support/support.hpp"

using namespace tilecl::runtime;
using support::check_error;

namespace {

std::vector<std::size_t> chosen(const char* setting, std::size_t turn = 0) {
  std::vector<std::size_t> indexes;
  for (const Description& device : choose(support::recorded_devices(), setting, turn))
    indexes.push_back(device.index);
  return indexes;
}

}  // namespace

TEST_CASE("limits only ever go down") {
  const Limits limits = lowered({.alloc = 1 << 20, .group = 256},
                                "alloc=1GiB, Memory = 1.5 MiB,group=64,local=16KB,fp64=off,fp64=on,");
  CHECK(limits.alloc == 1 << 20);
  CHECK(limits.memory == 3 << 19);
  CHECK(limits.group == 64);
  CHECK(limits.local == 16000);
  CHECK_FALSE(limits.fp64);
  CHECK(limits.vendor_paths);
}

TEST_CASE("a wrong limit is named") {
  const auto with = [](const char* limits) { return [=] { tilecl::Context({.limits = limits}); }; };
  check_error(with("memroy=1GiB"), {"memroy", "did you mean 'memory'"});
  check_error(with("alloc=lots"), {"alloc=lots", "MiB"});
  check_error(with("alloc=-1"), {"at least 1 KiB"});
  check_error(with("group=1.5"), {"whole number"});
  check_error(with("fp64=maybe"), {"on or off"});
}

TEST_CASE("devices are chosen by strength, type, index and name") {
  using Indexes = std::vector<std::size_t>;
  CHECK(chosen("") == Indexes{3});
  CHECK(chosen("cpu") == Indexes{0});
  CHECK(chosen("1") == Indexes{1});
  CHECK(chosen("AMD") == Indexes{2});
  CHECK(chosen("770") == Indexes{1});
  CHECK(chosen("cpu, h100") == Indexes{3, 0});
  CHECK(chosen("gpu,gpu") == Indexes{3, 2});
  CHECK(chosen("all") == Indexes{3, 2, 1, 0});
  CHECK_THROWS_AS(chosen("7"), tilecl::runtime::Error);
  check_error([] { tilecl::Context({.device = "abacus"}); }, {"abacus", "0: "});
}

TEST_CASE("a broken platform hides no other") {
  const std::size_t count = tilecl::devices().size();
  support::Driver driver;
  driver.has_broken_platform = true;
  std::string notices;
  const tilecl::Context context(
      {.device = "all", .on_notice = [&](std::string_view text) { notices += text; }});
  CHECK(context.devices().size() == count);
  CHECK(notices.find("CL_OUT_OF_HOST_MEMORY") != std::string::npos);
}

TEST_CASE("tuning falls back from the setting to the vendor to the type") {
  const std::vector<Description> devices = support::recorded_devices();
  std::vector<std::string> ignored;
  CHECK(Tuning(devices[0], "", ignored)[tunables::fold_group] == 1);
  CHECK(Tuning(devices[2], "", ignored)[tunables::fold_group] == 256);
  CHECK(Tuning(devices[3], "", ignored)[tunables::fold_group] == 512);
  CHECK(Tuning(devices[3], "cpu", ignored)[tunables::fold_group] == 1);
  CHECK(ignored.empty());
  const Tuning tuning = Tuning(devices[3], "map_group=64,fold_group=0,colour=3", ignored);
  CHECK(tuning[tunables::map_group] == 64);
  CHECK(tuning[tunables::fold_group] == 512);
  CHECK(ignored == std::vector<std::string>{"fold_group=0", "colour=3"});
}

TEST_CASE("ranks on one host take its cards in turn") {
  for (const char* setting : {"", "gpu"}) {
    CHECK(chosen(setting, 1).at(0) == 2);
    CHECK(chosen(setting, 2).at(0) == 3);
  }
  CHECK(chosen("nvidia", 1).at(0) == 3);
}
