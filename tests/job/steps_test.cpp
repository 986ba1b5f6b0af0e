#include "tests/support/program.hpp"

using namespace tilecl;
using support::check_error;
using support::context;
using support::Folder;

namespace {

constexpr const char* source = R"(
#ifndef STEP
#define STEP 1
#endif
typedef struct { char add; long times; } Change;
kernel void advance(global const long* in, global long* out, int size) {
  out[get_global_id(0)] = in[(get_global_id(0) + 1) % size] + STEP;
}
kernel void change(global long* v, Change c, constant Change* d, int2 e) { *v = *v * c.times + d->add + e.y; }
kernel void number(global long* v, long start) { v[get_global_id(0)] = start + get_global_id(0); }
long gcd(long a, long b) { while (b != 0) { long rest = a % b; a = b; b = rest; } return a; }
float sum(float a) { return a + 0.5f; })";

Job job_of(const Folder& folder, const std::string& steps, const std::string& more = {}) {
  folder.write("k.cl", source);
  return Job::from_text(R"({"version": 1, "steps": [)" + steps + R"(], "print": ["r"])" + more + "}",
                        folder.path());
}

/// Whatever runs also has to pass the check.
std::string result_of(const std::string& steps, const std::string& more = {}, const Context& on = context()) {
  const Folder folder;
  const Job job = job_of(folder, steps, more);
  job.check();
  return to_json(job.run(on).at("r"));
}

void check_fails(const std::string& steps, const std::vector<std::string>& words,
                 ErrorKind kind = ErrorKind::usage) {
  const Folder folder;
  check_error([&] { job_of(folder, steps).run(context()); }, words, kind);
}

const std::string advance =
    R"({"kernel": "advance", "source": "k.cl", "args": ["a", "b", "a.size"], "global": "a.shape")";

}  // namespace

TEST_CASE("for counts as Python's range does") {
  const auto counted = [](const std::string& range) {
    return result_of(R"("r = []", {"for": "i", "range": )" + range + R"(, "steps": ["r = r + [i]"]})");
  };
  CHECK(counted("[3]") == "[0, 1, 2]");
  CHECK(counted(R"([2, "2 * 2"])") == "[2, 3]");
  CHECK(counted("[5, -1, -3]") == "[5, 2]");
  CHECK(counted("[0]") == "[]");
  CHECK(counted(R"([1, "2**63 - 1", "2**62"])") == "[1, 4611686018427387905]");
  check_fails(R"({"for": "r", "range": [0, 1, 0], "steps": []})", {"step 1 (for r)", "is 0"});
  check_fails(R"({"for": "r", "range": [1.5], "steps": []})", {"1.5"});
  check_fails(R"({"for": "r", "range": [3], "steps": ["x = 1", "assert r < 2"]})", {"r = 2", "step 1.2"},
              ErrorKind::assertion);
  check_fails(R"({"fro": "r"})", {"did you mean 'for'"});
}

TEST_CASE("while and if follow the data") {
  CHECK(result_of(R"j("r = array([27])", "n = 0", {"while": "r[0] != 1", "limit": 111, "steps": [
      {"if": "r % 2 == 0", "steps": ["r = r // 2"], "else": ["r = 3 * r + 1"]}, "n = n + 1"]}, "r = n")j") ==
        "111");
  CHECK(
      result_of(
          R"j({"for": "i", "range": [3], "steps": [{"if": "i > 0", "steps": ["r = last"]}, "last = i"]})j") ==
      "1");
  CHECK(result_of(R"j("r = arange(1)", {"for": "i", "range": [2], "steps": ["r = concatenate((r, r))"]},
                     {"if": "sum(r) > 0", "steps": ["assert False"]}, "r = r + arange(4)")j") ==
        "[0, 1, 2, 3]");
  check_fails(R"("r = 0", {"while": "True", "limit": 7, "steps": []})", {"limit of 7"}, ErrorKind::assertion);
  check_fails(R"({"if": false, "steps": ["r = 1"]})", {"'r' has no value"});
  check_fails(R"j({"if": "arange(2)", "steps": ["r = 1"]})j", {"any()"});
}

TEST_CASE("a long loop neither copies, builds nor grows") {
  const Folder folder;
  const auto used_by = [&](int passes) {
    const Context on;
    const Job job =
        job_of(folder, R"j("a = arange(64)", "b = zeros_like(a)", "c = a", {"for": "i", "range": [)j" +
                           std::to_string(passes) + R"(], "steps": [)" + advance +
                           R"(}, "a, b = b, a", "lazy = a - b", "c = c + lazy", "a[0] = a[0]"]}, "r = a")");
    CHECK((*job.run(on).at("r").array())[0].item<int>() == passes % 64 + passes);
    return on.statistics();
  };
  const Statistics few = used_by(10);
  const Statistics more = used_by(20);
  const Statistics many = used_by(1010);
  CHECK(many.builds == 0);
  CHECK(many.peak_device_bytes == few.peak_device_bytes);
  CHECK(many.kernel_bytes - few.kernel_bytes == 100 * (more.kernel_bytes - few.kernel_bytes));

  const Context on;
  job_of(folder, R"j("a = arange(64)", "b = zeros_like(a)", {"for": "i", "range": [100], "steps": [)j" +
                     advance + R"(}, "a, b = b, a", "lazy = a - b"]}, "r = 0")")
      .run(on);
  CHECK(on.statistics().launches == 102);
  CHECK(on.statistics().kernel_bytes == 512 * (2 + 2 * 100));
}

TEST_CASE("a kernel step's arguments, defines and blocks") {
  CHECK(result_of(R"j("r = array([3])", {"kernel": "change", "source": ["k.cl"], "global": [1], "args": ["r",
      {"struct": ["int8(0)", "int64(10)"]}, {"struct": ["int8(2)", "int64(0)"]}, [0, "100"]]})j") == "[132]");
  CHECK(result_of(R"j("a = arange(2)", "b = a", {"for": "i", "range": [2], "steps": [)j" + advance +
                  R"j(, "defines": {"STEP": "10 * i - 3"}}]}, "r = (a, b)")j") == "[[0, 1], [8, 7]]");
  CHECK(result_of(R"j("v = zeros(3000, dtype=int)", "block_start = 7",
      {"kernel": "number", "source": "k.cl", "args": ["v", "block_start"], "global": ["v.size"], "local": [1],
       "blocks": {"arrays": ["v"], "halo": "1 + 1"}}, "r = (all(v == arange(3000)), block_start)")j",
                  {}, context("memory=16KiB")) == "[true, 7]");
  CHECK(
      result_of(
          R"j("a = zeros(600, dtype=int)", "b = a", )j" + advance +
              R"j(, "local": [8], "blocks": {"arrays": ["a", "b"]}, "defines": {"STEP": "a.size + block_start // 500"}}, "r = b[-1], b[0]")j",
          {}, context("alloc=4KiB")) == "[89, 512]");
  const std::string number = R"j("r = arange(1)", {"kernel": "number", "source": "k.cl", "global": 1, )j";
  CHECK(result_of(number + R"("args": [{"in": "r"}, 5]})") == "[0]");
  check_fails(number + R"("args": ["r + 0", 5]})", {"step 2 (kernel number)", "argument 1", "\"in\""});
  check_fails(number + R"("args": ["r", {"struct": [5]}]})", {"typed scalar"});
  check_fails(number + R"("args": ["r", "block_start"]})", {"unknown name 'block_start'"});
  check_fails(number + R"("defines": {"T": "half4"}})", {"the define T", "quote"});
  check_fails(number + R"("arg": []})", {"did you mean 'args'"});
}

TEST_CASE("a job's own functions hide the built-in ones") {
  const std::string functions = R"(, "functions": {"source": "k.cl", "names": ["gcd", "sum"]})";
  CHECK(result_of(R"j("x = array([[12, 18], [8, 27]])",
      "r = (gcd(x, 6), reduce(x, 'gcd', identity=0, axis=0), reduce(x[:0], 'gcd', 0), sum(1))")j",
                  functions) == "[[[6, 6], [2, 3]], [4, 9], 0, 1.5]");
  check_error([&] { result_of(R"j("r = gdc(1, 2)")j", functions); }, {"did you mean 'gcd'"});
  check_error([&] { result_of(R"j("r = reduce([1], 'gdc', 0)")j", functions); }, {"did you mean 'gcd'"});
  check_error([&] { result_of(R"j("r = reduce([1], 'gcd', 0.5)")j", functions); }, {"identity", "0.5"});
}

TEST_CASE("check compiles kernels and looks into loops") {
  const Folder folder;
  const auto checked = [&](const std::string& steps) {
    return [=, &folder] { job_of(folder, steps).check(); };
  };
  check_error(checked(R"j("a = zeros(3)", "b = a", "r = 0", )j" + advance + "}"), {"long* in", "float"});
  check_error(checked(R"j("r = arange(3)", {"while": "sum(r) > 0", "steps": ["r = r + arange(4)"]})j"),
              {"(3,)", "(4,)"});
}

TEST_CASE("the profile sums a loop's steps") {
  const Folder folder;
  std::vector<std::string> rows;
  job_of(folder, R"({"for": "r", "range": [5], "steps": ["x = r"]})")
      .run(context(), {}, {[&](const StepProfile& row) { rows.push_back(row.step); }});
  CHECK(rows == std::vector<std::string>{"step 1 (for r)", "step 1.1 (x = r)", "print 'r'"});
}

TEST_CASE("the shipped kernels") {
  const Folder folder;
  CHECK(shell(folder, "tilecl run '" SOURCE_FOLDER "/examples/dot/job.json' --json").output ==
        "{\"product\": 2500000.0}\n");
  const support::Outcome heat =
      shell(folder, "tilecl run '" SOURCE_FOLDER "/examples/heat/job.json' --limit memory=2MiB");
  CHECK_MESSAGE(heat.status == 0, heat.errors);
  CHECK(heat.output.find("fading = 0.886") != std::string::npos);
}
