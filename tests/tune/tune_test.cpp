#include <fstream>

#include "host/driver/tuning.hpp"
#include "host/graph/node.hpp"
#include "runtime/program/stored_tuning.hpp"
#include "tests/support/driver.hpp"
#include "tests/support/program.hpp"

namespace {

const tilecl::runtime::Device& device_of(const tilecl::Context& context) {
  return *tilecl::detail::engine_of(context)->devices().front();
}

}  // namespace

TEST_CASE("a stored tuning goes before the shipped one and after the settings") {
  const support::Folder cache;
  const support::Variable folder("TILECL_CACHE_DIR", cache.path());
  const support::Variable no_tuning("TILECL_TUNING", "");
  const std::filesystem::path path =
      tilecl::runtime::tuning_path(device_of(support::context()).description());
  std::string notices;
  const auto steps_with = [&](const char* record, const char* tuning = "") {
    std::ofstream(path) << record;
    notices.clear();
    return device_of(tilecl::Context(
                         {.tuning = tuning, .on_notice = [&](std::string_view text) { notices += text; }}))
        .tuning()[tilecl::tunables::map_steps];
  };
  // Every release has to read this one.
  constexpr const char* version_1 =
      R"({"version": 1, "device": "d", "platform": "p", "driver": "1", "values": {"map_steps": 77, "retired": 1}})";
  CHECK(steps_with(version_1) == 77);
  CHECK(notices.find("retired") != std::string::npos);
  CHECK(steps_with(version_1, "map_steps=5") == 5);
  for (const char* unusable :
       {R"({"version": 2, "values": {"map_steps": 77}})", R"({"version": 1, "val)", "[]"}) {
    CHECK(steps_with(unusable) != 77);
    CHECK(notices.find(path.string()) != std::string::npos);
  }
}

TEST_CASE("doctor and tune find wrong answers") {
  const support::Folder folder;
  const support::Outcome report = support::shell(folder, "tilecl doctor --limit memory=4MiB");
  CHECK_MESSAGE(report.status == 0, report.output);
  CHECK(report.output.find("- sorts: ok") != std::string::npos);

  support::Driver driver;
  driver.watched_kernel = "map";
  driver.drops_watched = true;
  const tilecl::ContextOptions small{.limits = "memory=4MiB"};
  const std::filesystem::path path =
      tilecl::runtime::tuning_path(device_of(support::context()).description());
  std::string trials;
  const auto stop = [&](std::string_view trial) {
    trials += trial;
    throw tilecl::Error(tilecl::ErrorKind::cancelled, "enough");
  };
  support::check_error([&] { tilecl::tune(small, {100, stop}); }, {"enough"}, tilecl::ErrorKind::cancelled);
  CHECK(trials.find("rejected") != std::string::npos);
  support::check_error([&] { tilecl::tune(small, {1e-9}); }, {"nothing is stored"},
                       tilecl::ErrorKind::machine);
  CHECK_FALSE(exists(path));

  driver.drops_watched = false;
  CHECK(tilecl::tune(small, {1}) == path);
  std::vector<std::string> problems;
  CHECK(stored_tuning(device_of(support::context()).description(), problems).find("map_group=") !=
        std::string::npos);
  // The other tests share this cache.
  remove(path);
}
