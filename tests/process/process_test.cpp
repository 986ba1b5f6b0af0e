#include <locale>
#include <map>
#include <sstream>

#include "tests/support/program.hpp"

namespace {

using Reports = std::map<std::string, std::string>;

/// Runs a program that has to end well, and gives the text after each label that it printed. With empty
/// caches and its usual settings, PoCL is still compiling when the program ends.
Reports reports_of(const std::string& command) {
  const support::Folder folder;
  const support::Outcome outcome =
      shell(folder,
            "unset POCL_WORK_GROUP_SPECIALIZATION; TILECL_CACHE_DIR=$PWD/cache POCL_CACHE_DIR=$PWD/pocl "
            "timeout 600 " +
                command);
  INFO(command, "\n", outcome.output, outcome.errors);
  CHECK(outcome.status == 0);
  CHECK_FALSE(outcome.says("clFFT"));
  Reports reports;
  std::istringstream lines(outcome.output);
  for (std::string label, text; std::getline(lines, label, ':') && std::getline(lines >> std::ws, text);)
    reports[label] = text;
  return reports;
}

Reports reports_of_scene(const std::string& scene) { return reports_of("tilecl-test-process-cpp " + scene); }

void check_refusal(const std::string& report, const std::string& word) {
  CHECK_MESSAGE((report.starts_with("status 2") && report.find(word) != std::string::npos), report);
}

}  // namespace

TEST_CASE("a program may exit with work pending in its globals") {
  for (const char* scene : {"pending", "thread", "plans"}) CHECK(reports_of_scene(scene).empty());
}

TEST_CASE("a global's destructor gets answers, and an error where the compiler would be needed") {
  Reports reports = reports_of_scene("destructor");
  CHECK(reports["plain"] == "5.0");
  CHECK(reports["pending"] == "4950");
  CHECK(reports["known kernel"] == "4950");
  CHECK(reports["own kernel"] == "396");
  check_refusal(reports["new context"], "exiting");
  check_refusal(reports["new kernel"], "exiting");
  CHECK(reports["saved"] == "99");
  CHECK(reports["open file"] == "99");
  CHECK(reports_of_scene("late-start") == Reports{{"first use", "45"}});
}

TEST_CASE("a forked child gets errors and releases its handles, which leaves the parent's whole") {
  Reports reports = reports_of_scene("fork");
  for (const char* call : {"compute", "read", "finish", "statistics", "new context", "devices"})
    check_refusal(reports[call], "fork");
  CHECK(reports["child's status"] == "0");
  CHECK(reports["parent"] == "4999950000");
}

TEST_CASE("a forked child does not wait for the lock of a thread that it lacks") {
  Reports reports = reports_of_scene("busy-fork");
  check_refusal(reports["compute"], "fork");
  CHECK(reports["child's status"] == "0");
}

TEST_CASE("a child that was forked before the first context computes") {
  CHECK(reports_of_scene("early-fork") ==
        Reports{{"child", "45"}, {"child's status", "0"}, {"parent", "45"}});
}

TEST_CASE("a C program forks, and calls from an exit handler") {
  Reports reports = reports_of("tilecl-test-process-c");
  check_refusal(reports["child"], "fork");
  CHECK(reports["child's launch"] == "status 2");
  CHECK(reports["child's context"] == "status 2");
  CHECK(reports["child's status"] == "0");
  CHECK(reports["pending"] == "4950");
  CHECK(reports["known kernel"] == "4950");
  check_refusal(reports["new kernel"], "exiting");
  check_refusal(reports["misspelt"], "'sum'");
}

TEST_CASE("a C++ locale that groups digits by spaces leaves a kernel's signature readable") {
  struct Spaces : std::numpunct<char> {
    char do_thousands_sep() const override { return ' '; }
    std::string do_grouping() const override { return "\3"; }
  };
  using namespace tilecl;
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Spaces));
  const Context on;
  Array x = zeros(on, {1}, DType::int32);
  CHECK_NOTHROW(
      Program::from_text(on, "kernel void set(global int* x, int k) { *x = k; }").kernel("set")({{1}}, x, 7));
  std::locale::global(before);
  CHECK(x.item<int>() == 7);
}
