#include <algorithm>
#include <cmath>

#include "host/job/run/tune_order.hpp"
#include "tests/support/support.hpp"

namespace kernel_tuning {
namespace {

using namespace tilecl;
using support::check_error;

/// MODE 0 is slow, 1 does not build, 2 is wrong, 3 overruns its array, 4 does not launch, and 5 is fast and
/// nearly right. `mode` shows which has run.
constexpr const char* source = R"(
#if MODE == 1
#error no such mode
#endif
kernel void k(global float* y, global const float* x) {
  const int i = get_global_id(0);
  // Each round needs the one before, so no compiler or device makes this quick.
  uint state = i + 1;
  for (int round = 0; MODE == 0 && round < 20000000; ++round) state = (state ^ state >> 7) * 2654435761u;
  if (state == 0) return;
  if (MODE == 3) y[8] = 0;
  y[i] += MODE == 2 ? 0 : x[i] + 1 + MODE * 1e-5f;
})";

struct Tunable {
  Tunable() { folder.write("k.cl", source); }

  Job job(const std::string& tune = R"("MODE": [6, 0, 1, 2, 3, 4, 5], "where": "MODE <= most")") const {
    return Job::from_text(
        R"j({"version": 1, "params": {"most": 5}, "outputs": {"mode": "mode.npy"}, "steps": [
      "y = ones(8, 'float32')", "x = zeros_like(y)",
      {"kernel": "k", "source": "k.cl", "args": ["y", "x"], "global": 8, "local": "3 if MODE == 4 else 1", "tune": {)j" +
            tune + R"j(}},
      "mode = round((y[0] - 2) * 1e5)"]})j",
        folder.path());
  }
  int mode(const Values& given = {}) const { return job().run(on, given).at("mode").array()->item<int>(); }

  support::Folder folder;
  support::Folder cache;
  /// It keeps the usual cache of builds, while the records go to a new one.
  Context on{{.guard = true}};
  support::Variable variable{"TILECL_CACHE_DIR", cache.path().string()};
};

}  // namespace

TEST_CASE("tuning stores the fastest set that is right, for that source") {
  const Tunable tunable;
  const std::vector<KernelTrial> trials = tunable.job().tune(tunable.on);
  CHECK(tunable.folder.names() == std::vector<std::string>{"k.cl"});
  REQUIRE(trials.size() == 6);
  CHECK((trials[0].is_best && trials[0].defines.at("MODE") == "5" && trials[0].seconds > 0));
  CHECK((!trials[1].is_best && trials[1].defines.at("MODE") == "0"));
  const std::map<std::string, std::string> faults{{"1", "no such mode"},
                                                  {"2", "'y' differs from the first set's in 8 of 8"},
                                                  {"3", "outside 'y'"},
                                                  {"4", "does not divide"}};
  for (const KernelTrial& trial : std::span(trials).subspan(2))
    CHECK_MESSAGE(trial.fault.find(faults.at(trial.defines.at("MODE"))) != std::string::npos, trial.fault);
  CHECK(tunable.mode() == 5);
  CHECK(tunable.mode({{"most", 4}}) == 0);

  tunable.folder.write("k.cl", std::string(source) + "\n#define CHANGED");
  CHECK(tunable.mode() == 0);
  tunable.folder.write("k.cl", source);
  CHECK(tunable.mode() == 5);
  for (const std::string& name : tunable.cache.names()) {
    if (name.starts_with("kernel-tuning-")) tunable.cache.write(name, "{");
  }
  CHECK(tunable.mode() == 0);
  CHECK(tunable.job().tune(tunable.on, {}, {.tolerance = 1e-6})[0].defines.at("MODE") == "0");
}

TEST_CASE("a search that is stopped keeps what it has") {
  const Tunable tunable;
  CHECK(tunable.job().tune(tunable.on, {}, {.seconds = 1e-9}).size() == 1);
  const auto stopping_at = [&](const char* mode) {
    const auto stop = [&](const KernelTrial& trial) {
      if (trial.defines.at("MODE") == mode) throw Error(ErrorKind::cancelled, "enough");
    };
    check_error([&] { tunable.job().tune(tunable.on, {}, {.on_trial = stop}); }, {"enough"},
                ErrorKind::cancelled);
  };
  stopping_at("5");
  CHECK(tunable.mode() == 5);
  // The first set of another search must not replace the better one.
  stopping_at("0");
  CHECK(tunable.mode() == 5);
}

TEST_CASE("a wrong space is refused") {
  const Tunable tunable;
  const auto tuning = [&](const char* tune) { return [&, tune] { tunable.job(tune).tune(tunable.on); }; };
  check_error(tuning(R"("MODE": [])"), {"step 3", "'MODE'", "at least one"});
  check_error(tuning(R"("MODE": [[1]])"), {"a value of 'MODE'"});
  check_error(tuning(R"("MODE": 3)"), {"'MODE'", "a list"});
  check_error(tuning(R"("MODE": [0], "where": "MODE > 0")"), {"allows none"});
  check_error(tuning(R"("MODE": [0], "where": "MOOD")"), {"'where'", "MOOD"});
  check_error(tuning(R"("MODE": [0], "x": [1])"), {"already has the name 'x'"});
  check_error(tuning(R"("MODE": [1, 4])"), {"none of its 2 sets runs", "no such mode"});
  check_error([&] { Job::from_text(R"({"version": 1})").tune(tunable.on); }, {"nothing to search"});
}

TEST_CASE("the order of trials reaches the best of a rugged valley within half of the sets") {
  support::Random random(1);
  std::vector<std::vector<std::size_t>> sets;
  for (std::size_t at = 0; at < 243; ++at)
    sets.push_back({at / 81, at / 27 % 3, at / 9 % 3, at / 3 % 3, at % 3});
  for (int round = 0; round < 20; ++round) {
    const std::vector<std::size_t>& floor = sets[random.between(0, 242)];
    std::vector<double> seconds;
    for (const auto& set : sets) {
      double height = 1 + 0.01 * static_cast<double>(random.between(0, 25));
      for (std::size_t axis = 0; axis < 5; ++axis)
        height *= 1 + 0.2 * std::abs(static_cast<double>(set[axis]) - static_cast<double>(floor[axis]));
      seconds.push_back(height);
    }
    detail::TuneOrder order(sets);
    std::vector<std::size_t> tried;
    while (const std::optional<std::size_t> next = order.next())
      order.learn(tried.emplace_back(*next), seconds[*next]);
    CHECK(std::ranges::find(tried, std::ranges::min_element(seconds) - seconds.begin()) - tried.begin() <
          120);
    std::ranges::sort(tried);
    CHECK((tried.size() == sets.size() && std::ranges::adjacent_find(tried) == tried.end()));
  }
}

}  // namespace kernel_tuning
