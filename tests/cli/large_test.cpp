#include <csignal>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/support/program.hpp"

using support::Folder;
using support::Outcome;
using support::shell;

namespace {

/// Writes a small output, and then one that takes hours.
constexpr const char* endless_job =
    R"j({"version": 1, "steps": ["a = arange(3)", "b = sum(sin(float32(arange(2**50))))"], "outputs": {"a": "a.npy", "b": "b.npy"}})j";

constexpr const char* streaming_job = R"j({"version": 1, "params": {"n": 1000000},
    "steps": ["x = float32(arange(n) % 5)", "t = clock()", "s = sum(x)", "assert clock() > t"], "outputs": {"x": "a.npy"}, "print": ["s"]})j";

struct WithEarlierOutput : Folder {
  explicit WithEarlierOutput(const char* job) {
    write("job.json", job);
    write("a.npy", "earlier");
  }

  void check_untouched() const {
    CHECK(names() == std::vector<std::string>{"a.npy", "job.json"});
    CHECK(read("a.npy") == "earlier");
  }
};

}  // namespace

TEST_CASE("Ctrl-C stops a job, by that signal and in silence until then") {
  const WithEarlierOutput folder(endless_job);
  const Outcome outcome =
      shell(folder, "timeout --preserve-status --kill-after 20 --signal INT 4 tilecl run job.json");
  CHECK(outcome.status == 128 + SIGINT);
  CHECK_FALSE(outcome.says("%"));
  folder.check_untouched();
}

TEST_CASE("a terminal gets a bar with an estimate") {
  const WithEarlierOutput folder(endless_job);
  const Outcome outcome = shell(
      folder, R"(script --quiet --flush --command 'echo $$; exec timeout 60 tilecl run job.json' /dev/null |
      { read -r process; stdbuf -oL tr '\r' '\n' | { grep -m1 left; kill ${process%?}; }; })");
  CHECK(outcome.output.find("0% ") != std::string::npos);
  CHECK(outcome.output.find("the results") != std::string::npos);
}

TEST_CASE("a kill in mid-write leaves no output and no spill file") {
  const WithEarlierOutput folder(
      R"j({"version": 1, "steps": ["a = float32(arange(1e6))", "t = clock()", "b = sin(a[:2000, None] + a) > 0"], "outputs": {"a": "a.npy", "b": "b.npy"}})j");
  const Outcome outcome =
      shell(folder, R"sh(TILECL_SPILL_DIR=$PWD tilecl run job.json --limit memory=1MiB,host_memory=0 &
      until [ "$(stat -L -c %s /proc/$!/fd/* | awk '$1 > 1000000' | wc -l)" -ge 3 ]; do kill -0 $! || exit; sleep 0.05; done
      kill -KILL $!; wait $!)sh");
  CHECK_MESSAGE(outcome.status == 128 + SIGKILL, outcome.errors);
  folder.check_untouched();
}

TEST_CASE("a full disk, while saving or spilling") {
  const WithEarlierOutput folder(streaming_job);
  // A limit on the size of files stands in for it, and leaves room for the compiler's.
  const std::string run =
      "ulimit -f 20000; TILECL_SPILL_DIR=$PWD tilecl run job.json --param n=1e7 --limit memory=4MiB";
  const Outcome saving = shell(folder, run);
  CHECK((saving.status == 3 && saving.says("a.npy") && saving.output.empty()));
  const Outcome spilling = shell(folder, run + ",host_memory=1MiB");
  CHECK((spilling.status == 3 && spilling.says("TILECL_SPILL_DIR")));
  folder.check_untouched();
}

TEST_CASE("--trace has a track for each queue, and --profile a line for each step") {
  const WithEarlierOutput folder(streaming_job);
  const Outcome outcome = shell(
      folder,
      "tilecl run job.json --limit memory=1MiB,host_memory=1MiB --trace trace.json --profile --explain");
  CHECK(outcome.output == "s = 2000000.0\n");
  for (const char* word : {"launches", "build ms", "of copy", "\nfold ", "step 3 (s = sum(x))", "output 'x'"})
    CHECK(outcome.says(word));

  const auto trace = nlohmann::json::parse(folder.read("trace.json"));
  std::set<std::string> names;
  double step_start = 0;
  double first_fold = 1e300;
  for (const auto& event : trace.at("traceEvents")) {
    const std::string name = event.at("ph") == "M" ? event.at("args").at("name") : event.at("name");
    names.insert(name);
    if (name.starts_with("step 3")) step_start = event.at("ts");
    if (name == "fold") first_fold = std::min<double>(first_fold, event.at("ts"));
  }
  for (const char* name : {"compute", "steps", "map", "fold", "upload", "download"})
    CHECK_MESSAGE(names.contains(name), std::string(name));
  // A card has a clock of its own, which drifts by microseconds.
  CHECK(first_fold >= step_start - 200);
  CHECK(shell(folder, "tilecl run job.json --trace absent/trace.json").status == 2);
}
