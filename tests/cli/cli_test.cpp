#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "tests/support/program.hpp"
#include "tests/support/reference.hpp"

using namespace tilecl;
using support::context;
using support::Folder;
using support::Outcome;
using support::shell;

TEST_CASE("the shipped job standardises its table and counts the outliers") {
  const Folder folder;
  const Outcome outcome =
      shell(folder, "tilecl run '" SOURCE_FOLDER
                    "/examples/standardise/job.json' --output z=z.npy --param cut=3.5 --json");
  REQUIRE(outcome.status == 0);
  const Array table = load(context(), SOURCE_FOLDER "/examples/standardise/measurements.npy");
  support::Reference z{table.shape(), table.to_vector<double>()};
  const auto rows = static_cast<double>(z.shape[0]);
  std::string counts;
  for (std::size_t column = 0; column < 4; ++column) {
    double centre = 0;
    double variance = 0;
    int outliers = 0;
    for (std::size_t at = column; at < z.items.size(); at += 4) centre += z.items[at] / rows;
    for (std::size_t at = column; at < z.items.size(); at += 4)
      variance += std::pow(z.items[at] - centre, 2) / rows;
    for (std::size_t at = column; at < z.items.size(); at += 4) {
      z.items[at] = (z.items[at] - centre) / std::sqrt(variance);
      outliers += std::abs(z.items[at]) > 3.5 ? 1 : 0;
    }
    counts += fmt::format("{}{}", column > 0 ? ", " : "", outliers);
  }
  CHECK(outcome.output == "{\"outliers\": [" + counts + "]}\n");
  support::check_items(load(context(), folder / "z.npy"), z, 1e-4);
}

TEST_CASE("eval prints or saves") {
  const Folder folder;
  CHECK(shell(folder, "tilecl eval 'arange(3)' -o a.npy && tilecl eval '-sum(x * k)' x=a.npy k=2").output ==
        "-6\n");
  CHECK(shell(folder, "tilecl eval '-hypot(3, 4)'").output == "-5.0\n");
  CHECK(shell(folder, "tilecl eval '[1, 2]'").output == "[1, 2]\n");
  CHECK(shell(folder, "tilecl eval 'nan, -inf, 2j' --json").output ==
        "{\"result\": [\"nan\", \"-inf\", [0.0, 2.0]]}\n");
  CHECK(shell(folder, "tilecl eval device.max_group --limit group=3").output == "3\n");
  CHECK(shell(folder, "TILECL_LIMITS=fp64=off tilecl eval device.fp64").output == "False\n");
}

TEST_CASE("exit statuses tell who has to act") {
  const Folder folder;
  folder.write("job.json", R"({"version": 1, "params": {"n": 1}, "steps": ["assert n > 0"]})");
  CHECK(shell(folder, "tilecl run job.json").status == 0);
  CHECK(shell(folder, "tilecl run job.json --param n=0").status == 1);
  for (const char* arguments : {"", "rnu", "run", "run absent.json", "run job.json --param n",
                                "run job.json --colour", "help maen", "eval"}) {
    const Outcome outcome = shell(folder, fmt::format("tilecl {}", arguments));
    CHECK_MESSAGE((outcome.status == 2 && outcome.output.empty() && !outcome.errors.empty()),
                  std::string(arguments));
  }
  const Outcome no_driver = shell(folder, "OCL_ICD_VENDORS=$PWD tilecl run job.json");
  CHECK(no_driver.status == 3);
  CHECK(no_driver.says("OpenCL driver"));
  CHECK(shell(folder, "OCL_ICD_VENDORS=$PWD tilecl check job.json").status == 0);
  CHECK(shell(folder, "tilecl check job.json --limit bogus=1").status == 2);
  folder.write(
      "large.json",
      R"j({"version": 1, "params": {"y": 1}, "outputs": {"y": "y.npy"}, "print": ["zeros(1e15)"]})j");
  CHECK(shell(folder, "tilecl run large.json --json").says("limit"));
  CHECK_FALSE(std::filesystem::exists(folder / "y.npy"));
  CHECK(shell(folder, "tilecl eval 1 >/dev/full").status == 3);
}

TEST_CASE("devices and help") {
  const Folder folder;
  CHECK(shell(folder, "tilecl devices").output.find("* ") != std::string::npos);
  CHECK(shell(folder, "tilecl devices --json --limit alloc=1MiB").output.find("\"alloc_bytes\": 1048576") !=
        std::string::npos);
  CHECK(shell(folder, "tilecl help").output.find("sliding_window_view") != std::string::npos);
  CHECK(shell(folder, "tilecl help var").output.starts_with("var(x, *, axis=None"));
  CHECK(shell(folder, "tilecl help run").output.find("--param") != std::string::npos);
}

TEST_CASE("the reference page lists every function as the table has it") {
  const Folder folder;
  const std::string page = shell(folder, "cat '" SOURCE_FOLDER "/docs/functions.md'").output;
  for (const FunctionInfo& function : functions()) {
    const std::string row = fmt::format("| `{}` | {} | {} |", function.signature, function.summary,
                                        fmt::join(function.lacks, ", "));
    CHECK_MESSAGE(page.find(row) != std::string::npos, "run tools/function-page for ", function.name);
  }
}
