#include <fmt/format.h>

#include "tests/support/program.hpp"

namespace {

support::Outcome on_three_ranks(const support::Folder& folder, const std::string& arguments,
                                const std::string& meanwhile = "") {
  return shell(folder,
               fmt::format("timeout 120 {} tilecl run job.json --mpi --limit alloc=64KiB {} & {} wait $!",
                           MPIRUN_THREE, arguments, meanwhile));
}

std::size_t times_in(const std::string& text, const std::string& word) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos; ++at) ++count;
  return count;
}

}  // namespace

TEST_CASE("ranks print and save once, and what one process does") {
  const support::Folder folder;
  folder.write("job.json", R"j({"version": 1, "steps": ["x = arange(50000) * 3", "y = x[::1000]"],
      "outputs": {"x": "x.npy", "y": "y.csv"}, "print": ["sum(x)"]})j");
  const support::Outcome shared = on_three_ranks(folder, "--profile");
  CHECK(shared.output == "sum(x) = 3749925000\n");
  CHECK(times_in(shared.errors, "sent bytes") == 1);
  CHECK(folder.names() == std::vector<std::string>{"job.json", "x.npy", "y.csv"});
  const std::string saved = folder.read("x.npy") + folder.read("y.csv");
  shell(folder, "tilecl run job.json");
  CHECK((saved == folder.read("x.npy") + folder.read("y.csv")));
}

TEST_CASE("a failure ends all ranks with its status and one message") {
  const support::Folder folder;
  folder.write("job.json", R"j({"version": 1, "steps": ["assert sum(arange(50000) * 3) < 0"]})j");
  const support::Outcome outcome = on_three_ranks(folder, "");
  CHECK(outcome.status == 1);
  CHECK(times_in(outcome.errors, "tilecl: ") == 1);
}

TEST_CASE("a timeout that is no number is refused") {
  const support::Folder folder;
  folder.write("job.json", R"j({"version": 1, "steps": []})j");
  const support::Variable timeout("TILECL_RANK_TIMEOUT", "2min");
  const support::Outcome outcome = on_three_ranks(folder, "");
  CHECK(outcome.status == 2);
  CHECK(outcome.says("TILECL_RANK_TIMEOUT"));
}

TEST_CASE("a call after MPI has ended is an error on every rank") {
  const support::Folder folder;
  const support::Outcome outcome =
      shell(folder, "timeout 120 " MPIRUN_THREE " tilecl-test-process-cpp after-mpi");
  CHECK_MESSAGE(outcome.status == 0, outcome.errors);
  CHECK_MESSAGE(times_in(outcome.output, "status 2, MPI has ended") == 3, outcome.output);
}

TEST_CASE("a rank that is killed in mid-write leaves no hang and no file") {
  for (const char* which : {"--oldest", "--newest"}) {
    const support::Folder folder;
    folder.write("job.json",
                 R"j({"version": 1, "steps": ["x = int8(arange(2**31) % 3)"], "outputs": {"x": "x.npy"}})j");
    folder.write("x.npy", "earlier");
    const support::Outcome outcome = on_three_ranks(
        folder, "",
        fmt::format(
            "until find . -name '.tilecl-*' -size +1000k | grep -q . || ! kill -0 $!; do sleep 0.05; done; "
            "pkill -KILL {} --parent $(pgrep --parent $!);",
            which));
    CHECK_MESSAGE(outcome.status == 128 + 9, outcome.errors);
    CHECK(folder.names() == std::vector<std::string>{"job.json", "x.npy"});
    CHECK(folder.read("x.npy") == "earlier");
  }
}

TEST_CASE("ranks print and save snapshots once, and their checkpoints go on with other ranks") {
  const support::Folder folder;
  // A file in the place of a frame's folder stops the job after some checkpoints.
  folder.write("job.json", R"j({"version": 1, "steps": ["x = arange(50000)", "s = sort(-x)", "total = sum(x)",
      {"for": "i", "range": [4], "steps": ["x = x + i", {"print": ["i", "max(x)"]}, {"save": {"x": "{i}/x.npy"}}]}],
      "print": ["sum(x)", "s[0]", "total"]})j");
  const std::string keeping = "--checkpoint state --checkpoint-every 0";
  folder.write("1", "");
  CHECK(shell(folder, "tilecl run job.json " + keeping).status == 2);
  rename(folder / "1", folder / "3");
  const support::Outcome shared = on_three_ranks(folder, keeping);
  CHECK(shared.status == 2);
  CHECK_MESSAGE(times_in(shared.errors, "i = 2, max(x) = 50002\n") == 1, shared.errors);
  CHECK(!shared.says("i = 0,"));
  remove(folder / "3");
  const support::Outcome alone = shell(folder, "tilecl run job.json " + keeping);
  CHECK(alone.output == "sum(x) = 1250275000\ns[0] = -49999\ntotal = 1249975000\n");
  CHECK(!alone.says("i = 2,"));
  CHECK(shell(folder, "tilecl eval 'sum(x)' x=2/x.npy").output == "1250125000\n");
}

TEST_CASE("SIGTERM to one rank has all write a checkpoint") {
  const support::Folder folder;
  folder.write("job.json",
               R"j({"version": 1, "steps": ["x = cumsum(arange(50000))", {"save": {"x": "begun.npy"}},
      {"while": "True", "limit": 1e15, "steps": ["x += 1"]}]})j");
  const support::Outcome outcome =
      on_three_ranks(folder, "--checkpoint state",
                     "until test -e begun.npy || ! kill -0 $!; do sleep 0.05; done; pkill -TERM --newest "
                     "--parent $(pgrep --parent $!);");
  CHECK_MESSAGE(outcome.status != 124, outcome.errors);
  CHECK(folder.read("state/tilecl-checkpoint.json").find(R"("ranks":3)") != std::string::npos);
}
