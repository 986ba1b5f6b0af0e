#include "tests/support/driver.hpp"
#include "tests/support/support.hpp"

namespace debugging {
namespace {

using namespace tilecl;
using support::check_error;

constexpr const char* source = R"(
kernel void poke(global const int* in, global int* out, int at) { out[at] = in[0]; }
kernel void copy(global const uchar* in, global uchar* out) { out[get_global_id(0)] = in[get_global_id(0)]; }
kernel void add(global float* x) { x[get_global_id(0)] += 1; })";

}  // namespace

TEST_CASE("the guard finds a write on either side of an array, and none within it") {
  const Context on({.limits = "launch_groups=3", .guard = true});
  const Program program = Program::from_text(on, source);
  const Array seven = full(on, {1}, 7, DType::int32);
  Array out = zeros(on, {101}, DType::int32);
  const auto poking = [&](int at) { return [&, at] { program.kernel("poke")({{1}}, seven, out, at); }; };
  check_error(poking(101), {"kernel poke", "argument 2 (global int* out)", "after its 101 items",
                            "offset 101 (byte 404)"});
  check_error(poking(-1), {"before", "offset -1 "});
  check_error(poking(-16384), {"before", "offset -16384 "});
  check_error(poking(101 + 16383), {"after", "offset 16484 "});
  poking(0)();
  poking(100)();
  std::vector<int> expected(101);
  expected.front() = expected.back() = 7;
  CHECK(out.to_vector<int>() == expected);

  Array bytes = zeros(on, {13}, DType::uint8);
  check_error(
      [&] {
        program.kernel("copy")({{20}, {1}}, ones(on, {13}, DType::uint8), bytes);
      },
      {"argument 2", "after its 13 items"});
  Array reals = zeros(on, {2, 4}, DType::float32);
  check_error([&] { program.kernel("add")({{5}}, Part{reals, {0}}); }, {"after its 4 items", "offset 4 "});
  Array empty = zeros(on, {0}, DType::int32);
  check_error([&] { program.kernel("poke")({{1}}, seven, empty, 0); }, {"after its 0 items"});
}

TEST_CASE("the guard names the launch of a loop that wrote outside, though it does not wait for each") {
  const support::Folder folder;
  folder.write("k.cl", std::string(source) + R"(
kernel void five(global int* a, global int* b, global int* c, global int* d, global int* e, int at) { e[at] = 1; })");
  const Job job =
      Job::from_text(R"j({"version": 1, "params": {"bad": -1, "last": 99}, "print": ["e"], "steps": [
    "a = zeros(3, dtype='int32')", "b, c, d, e = a + 1, a + 2, a + 3, a + 4",
    {"for": "i", "range": [40], "steps": [
      {"kernel": "poke", "source": "k.cl", "args": ["a", "b", 0], "global": [1]},
      {"kernel": "five", "source": "k.cl", "args": ["a", "b", "c", "d", "e", "2 + (i == bad)"], "global": [1]},
      "assert i < last"]}]})j",
                     folder.path());
  const Context on({.tuning = "guard_launches=16", .guard = true});
  for (const int bad : {1, 20, 39}) {
    check_error(
        [&] {
          job.run(on, {{"bad", bad}});
        },
        {fmt::format("launch {} of ", bad + 1), "(kernel five)", "argument 5", "'e'", "offset 3 "});
  }
  check_error([&] { job.run(on, {{"bad", 3}, {"last", 3}}); }, {"launch 4 of ", "offset 3 "});
  CHECK(job.run(on).at("e").array()->to_vector<int>() == std::vector{4, 4, 1});
}

TEST_CASE("a warning is shown once in each context, even if the build is cached") {
  for (int round = 0; round < 2; ++round) {
    std::vector<std::string> notices;
    const Context on({.limits = "launch_groups=3",
                      .on_notice = [&](std::string_view text) { notices.emplace_back(text); }});
    Array x = zeros(on, {8}, DType::int32);
    for (const char* value : {"1", "2"}) {
      Program::from_text(
          on, "\n#warning mind the gap\nkernel void k(global int* x) { x[get_global_id(0)] += N; }",
          {{{"N", value}}})
          .kernel("k")({{8}, {1}}, x);
    }
    CHECK(x.to_vector<int>() == std::vector(8, 3));
    std::erase_if(notices,
                  [](const std::string& text) { return text.find("mind the gap") == std::string::npos; });
    REQUIRE(notices.size() == 1);
    CHECK(notices[0].find("source:2") != std::string::npos);
  }
}

TEST_CASE("a driver's failure names the launches that may still be running") {
  support::Driver driver;
  const Context on;
  Array x = zeros(on, {4}, DType::float32).eval();
  const Kernel add = Program::from_text(on, source).kernel("add");
  add({{4}}, x);
  CHECK(std::string(on.last_launches()) == "add");
  driver.failing_command = driver.commands + 1;
  check_error([&] { (x + 1).to_vector<float>(); }, {"CL_", "A kernel of yours may have caused it: add"},
              ErrorKind::machine);
  on.finish();
  CHECK(std::string(on.last_launches()).empty());
}

}  // namespace debugging
