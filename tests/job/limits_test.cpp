#include <fmt/format.h>

#include "tests/support/program.hpp"

namespace {

/// The job has to be refused long before it could fill a disk, and to leave nothing behind.
void check_refused_at_once(const std::string& steps, const std::string& ending = R"("print": ["y"])") {
  const support::Folder folder;
  folder.write("job.json", fmt::format(R"({{"version": 1, "steps": [{}], {}}})", steps, ending));
  // The limit on the size of files makes a job that starts writing fail with another status.
  const support::Outcome outcome = shell(folder, "ulimit -f 200000; timeout 120 tilecl run job.json");
  INFO(steps, ", ", ending, ": ", outcome.errors);
  CHECK(outcome.status == 2);
  CHECK(outcome.says("limit"));
  CHECK(folder.names() == std::vector<std::string>{"job.json"});
}

}  // namespace

TEST_CASE("the limit on bins holds for both axes together, and for edges") {
  support::check_refused("histogram([1], arange(2**45))", {"limit"});
  support::check_refused("histogram2d([1], [1], 2**20)", {"1048576 x 1048576", "limit"});
  support::check_refused("histogram2d([1], [1], (2**28, 2))", {"limit"});
  support::check_refused("histogram2d([1], [1], (arange(2**15 + 1), 2**14))", {"32768 x 16384", "limit"});
}

TEST_CASE("an output that no disk holds is refused") {
  for (const char* ending : {"npy", "h5", "csv", "json", "bin"})
    check_refused_at_once(R"j("y = zeros(2**52, dtype='int32')")j",
                          fmt::format(R"("outputs": {{"y": "y.{}"}})", ending));
  check_refused_at_once(R"j("y = zeros((2**52, 0), dtype='int32')")j", R"("outputs": {"y": "y.json"})");
}

TEST_CASE("an array that memory and disk cannot hold is refused") {
  for (const char* step :
       {"repeat([1, 2], 2**45)", "repeat([1, 2], [2**45, 1])", "repeat(arange(2**45), arange(2**45))",
        "cumsum(arange(2**45))", "sort(arange(2**45))", "sort_by_key(arange(2**45), arange(2**45))",
        "median(arange(2**45))", "quantile([1, 2], zeros(2**45))", "pad([1], 2**45)",
        "roll(arange(2**45), 1)", "arange(3)[zeros(2**45, dtype='int32')]",
        "segment_sum([1], zeros(2**45, dtype='int64'))", "bincount([0], minlength=2**45)",
        "sparse(1, zeros(2**45, dtype='int32'), zeros(2**45, dtype='int32'), (2, 2)).data",
        "bincount([0], weights=ones((1, 2**45)))", "lstsq(ones((2, 1)), ones((2, 2**45)))"})
    check_refused_at_once(fmt::format(R"("y = {}")", step));
}

TEST_CASE("an array that is never stored may be of any size") {
  CHECK(support::json_of("(arange(2**45) * 2)[-1]") == "70368744177662");
}

TEST_CASE("tuples that double are refused before anything walks over them") {
  const auto doubled = [](const char* first, int times) {
    return fmt::format(R"j("y = {}", {{"for": "i", "range": [{}], "steps": ["y = (y, y)"]}})j", first, times);
  };
  check_refused_at_once(doubled("1", 40));
  check_refused_at_once(doubled("()", 40));
  check_refused_at_once(doubled("arange(2**40)", 20), R"j("print": ["array(y)"])j");
  check_refused_at_once(doubled(("'" + std::string(1 << 20, 'a') + "'").c_str(), 26));

  const support::Folder folder;
  folder.write("job.json", fmt::format(R"j({{"version": 1, "steps": [{}], "print": ["y", "sum(y)"]}})j",
                                       doubled("arange(2)", 2)));
  CHECK(shell(folder, "tilecl run job.json --json").output ==
        "{\"y\": [[[0, 1], [0, 1]], [[0, 1], [0, 1]]], \"sum(y)\": 4}\n");
}
