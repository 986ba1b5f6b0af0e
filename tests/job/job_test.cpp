#include <fmt/format.h>
#include "tests/support/driver.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using support::check_error;
using support::context;
using support::Folder;

namespace {

Job job(const std::string& members, const std::filesystem::path& folder = {}) {
  return Job::from_text(R"({"version": 1, )" + members + "}", folder);
}

std::string printed(const Job& job, const Values& given = {}) {
  return to_json(job.run(context(), given).at(job.printed().at(0)));
}

}  // namespace

TEST_CASE("params, inputs, steps and outputs") {
  const Folder folder;
  save(array(context(), std::vector{1.0F, 2.0F}), folder / "x.npy");
  Job scaled = Job::from_file(folder.write("job.json",
                                           "\xEF\xBB\xBF"
                                           R"({
    // A comment
    "version": 1, "$schema": "s", "description": "d", /* another */
    "params": {"gain": 2}, "inputs": {"x": "x.npy"},
    "steps": ["y = x * gain"], "outputs": {"y": "y.npy", "gain": {"path": "gain.npy"}}, "print": ["y"]})"));
  CHECK(printed(scaled) == "[2.0, 4.0]");
  CHECK(load(context(), folder / "y.npy").to_vector<int>() == std::vector{2, 4});
  CHECK(load(context(), folder / "gain.npy").dtype() == DType::int64);

  const Job original = scaled;
  scaled.set_param("gain", "2**-1");
  scaled.set_input("x", folder / "y.npy");
  scaled.set_output("y", folder / "z.npy");
  CHECK(printed(scaled) == "[1.0, 2.0]");
  CHECK(folder.names() == std::vector<std::string>{"gain.npy", "job.json", "x.npy", "y.npy", "z.npy"});
  CHECK(printed(original, {{"x", 5}}) == "10");
  check_error([&] { scaled.set_param("gian", "1"); }, {"gian", "did you mean 'gain'"});
  check_error([&] { scaled.set_param("gain", "2,5"); }, {"decimal point"});
  check_error([&] { scaled.set_input("y", "y.npy"); }, {"no input 'y'"});
}

TEST_CASE("an input may have a default, or be required") {
  const Job defaulted = job(
      R"j("params": {"n": 3}, "inputs": {"x": {"default": "arange(n)", "dtype": "float32"}}, "print": ["x"])j");
  CHECK(printed(defaulted) == "[0.0, 1.0, 2.0]");
  const Job required = job(R"("inputs": {"x": {}}, "steps": ["y = x[0] + 1", "assert y > 0"])");
  required.check();
  check_error([&] { required.run(context()); }, {"'x'", "--input x="});
}

TEST_CASE("assignments keep arrays values") {
  CHECK(
      printed(job(
          R"j("steps": ["a, b = arange(3), 7", "c = a", "a[1:] = a[:-1] + 5", "a, b = b, a"], "print": ["a, b, c"])j")) ==
      "[7, [0, 5, 6], [0, 1, 2]]");
  check_error([] { job(R"("steps": ["a, b = 1, 2, 3"])").run(context()); }, {"step 1", "3 items"});
  check_error([] { job(R"j("steps": ["a = zeros(4)", "a[:2] = ones(3)"])j").run(context()); },
              {"step 2", "(3,)", "(2,)"});
}

TEST_CASE("a failed assertion shows its sides") {
  check_error([] { job(R"("steps": ["n = 3", "assert n * 2 < 5"])").run(context()); },
              {"step 2", "n * 2 < 5", "6 < 5"}, ErrorKind::assertion);
  check_error([] { job(R"("steps": ["assert False, 'too few'"])").run(context()); }, {"too few"},
              ErrorKind::assertion);
}

TEST_CASE("a malformed job is refused before it runs") {
  const auto refused = [](const char* members, const std::vector<std::string>& words) {
    check_error([&] { job(members); }, words);
  };
  refused(R"("stpes": [])", {"stpes", "did you mean 'steps'"});
  refused(R"("params": {"a": 1, "a": 2})", {"'a'", "repeated"});
  refused(R"("steps": "a = 1")", {"'steps'", "array"});
  refused(R"("steps": ["total = 1", "b = totl"])", {"step 2", "did you mean 'total'"});
  refused(R"json("steps": ["a = 1", "a.sort()"])json", {"np.sort(x)"});
  refused(R"("inputs": {"x": {"pth": "x.npy"}})", {"input 'x'", "did you mean 'path'"});
  refused(R"("params": {"x": 1}, "inputs": {"x": "x.npy"})", {"already"});
  refused(R"("outputs": {"z": "z.npy"})", {"output 'z'"});
  refused(R"("steps": [],)", {"JSON", "line 1"});
  check_error([] { Job::from_text("{}"); }, {"version"});
  check_error([] { Job::from_text(R"({"version": 2, "novelty": 1})"); }, {"version 1"});
  check_error([] { Job::from_text(std::string(100000, '[')); }, {"limit"});
}

TEST_CASE("check follows shapes and types, and needs no device") {
  const Folder folder;
  save(array(context(), std::vector{1, 2, 3}), folder / "x.npy");
  const support::Driver driver;
  check_error(
      [&] {
        job(R"j("inputs": {"x": "x.npy"}, "steps": ["assert sum(x) > 0", "y = x / max(x) + zeros(4)"])j",
            folder.path())
            .check();
      },
      {"step 2", "(3,)", "(4,)"});
  check_error([&] { job(R"("inputs": {"x": "absent.npy"})", folder.path()).check(); }, {"absent.npy"});
  check_error([&] { job(R"("params": {"x": 1}, "outputs": {"x": "absent/x.npy"})", folder.path()).check(); },
              {"absent/x.npy"});
  job(R"j("inputs": {"x": "x.npy"}, "steps": ["y = zeros(sum(x)) + ones(6)"], "outputs": {"y": "y.npy"})j",
      folder.path())
      .check();
  CHECK(driver.commands == 0);
  CHECK(folder.names().size() == 1);
}

TEST_CASE("a failed job leaves earlier outputs as they were") {
  const Folder folder;
  folder.write("a.npy", "earlier");
  const Job two =
      job(R"j("steps": ["a = arange(5)", "b = arange(999)"], "outputs": {"a": "a.npy", "b": "b.npy"})j",
          folder.path());
  support::Driver driver;
  const Context on({.limits = "alloc=1KiB"});
  driver.failing_command = 2;
  check_error([&] { two.run(on); }, {"CL_OUT_OF_RESOURCES", "output"}, ErrorKind::machine);
  CHECK(folder.names() == std::vector<std::string>{"a.npy"});
  CHECK(folder.read("a.npy") == "earlier");
  check_error(
      [&] {
        job(R"("params": {"a": 1, "b": 2}, "outputs": {"a": "a.npy", "b": "./a.npy"})", folder.path())
            .run(on);
      },
      {"also the path"});
}

TEST_CASE("a job beyond the limits is refused") {
  std::string steps = R"("a = 1")";
  std::string params = R"("a": 1)";
  for (int number = 0; number < 100000; ++number) steps += R"(, "a = 1")";
  for (int number = 0; number < 10000; ++number) params += fmt::format(R"(, "a{}": 1)", number);
  check_error([&] { Job::from_text(R"({"version": 1, "steps": [)" + steps + "]}"); }, {"limit", "steps"});
  check_error([&] { Job::from_text(R"({"version": 1, "params": {)" + params + "}}"); }, {"limit", "keys"});
}
