#include <sstream>

#include "tests/support/program.hpp"

namespace kernel_commands {
namespace {

using support::Outcome;

struct WithKernel : support::Folder {
  explicit WithKernel(const std::string& body) {
    write("k.cl", "kernel void k(global int* out, long at) { " + body + " }");
    write(
        "job.json",
        R"j({"version": 1, "params": {"at": 0}, "print": ["heights"], "steps": ["heights = zeros(2, 'int32')",
      {"for": "i", "range": [3], "steps": [{"kernel": "k", "source": "k.cl", "args": ["heights", "at"], "global": 1, "tune": {"N": [1, 2]}}]}]})j");
  }
  Outcome run(const std::string& command) const { return support::shell(*this, command); }
};

}  // namespace

TEST_CASE("a kernel's printf stays out of --json, and --profile has its times") {
  const Outcome outcome =
      WithKernel(R"(printf("at %d\n", ++out[at]);)").run("tilecl run job.json --json --profile");
  CHECK(outcome.output == "{\"heights\": [3, 0]}\n");
  CHECK(outcome.says("at 3\n"));
  CHECK(outcome.says("least ms  median ms"));
  const std::size_t end = outcome.errors.find("  k\n");
  REQUIRE(end != std::string::npos);
  std::istringstream row(outcome.errors.substr(outcome.errors.rfind('\n', end)));
  double total = 0;
  int launches = 0;
  row >> total >> launches;
  CHECK(launches == 3);
}

TEST_CASE("--guard and a crash name the step, and tune prints a table") {
  const WithKernel folder("out[at] = 1;");
  const Outcome guarded = folder.run("tilecl run job.json --guard --param at=2");
  CHECK(guarded.status == 2);
  for (const char* word :
       {"job.json", "step 2.1 (kernel k)", "global int* out", "outside 'heights'", "offset 2 "})
    CHECK(guarded.says(word));

  const Outcome tuned = folder.run("TILECL_CACHE_DIR=cache tilecl tune job.json");
  CHECK(tuned.status == 0);
  for (const char* word : {"step 2.1", "\n* ", "N=1\n", "N=2\n"})
    CHECK(tuned.output.find(word) != std::string::npos);

  if (support::context().devices()[0].type != "cpu") {
    MESSAGE("the crash is skipped, as it would upset a GPU");
    return;
  }
  const Outcome crashed = folder.run("ulimit -c 0; tilecl run job.json --param 'at=2**58'");
  CHECK(crashed.status != 0);
  CHECK(crashed.says("crashed, perhaps in a kernel of yours: step 2.1 (kernel k)"));
}

}  // namespace kernel_commands
