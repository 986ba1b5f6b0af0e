#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <fstream>

#include "suite.hpp"

// Users' own kernels and functions.
namespace bench {
namespace {

using tilecl::Array;
using tilecl::Context;

constexpr const char* source = R"(
kernel void scale(global const float* x, global float* out) {
  out[get_global_id(0)] = 2 * x[get_global_id(0)] + 1;
}
float length_of(float x, float y) { return sqrt(x * x + y * y); }
)";

void small_steps(Suite& suite) {
  constexpr int count = 1024;
  const int steps = std::max(10000 >> suite.settings().shrink, 2);
  const auto path = std::filesystem::temp_directory_path() / fmt::format("tilecl-bench-{}.cl", getpid());
  std::ofstream(path) << step_source;
  const tilecl::Job job =
      tilecl::Job::from_text(fmt::format(R"j({{"version": 1, "inputs": {{"a": {{}}}}, "steps": [
      "b = zeros_like(a)",
      {{"for": "i", "range": [{}], "steps": [
        {{"kernel": "advance", "source": "{}", "args": ["a", "b", "a.size"], "global": ["a.size"], "local": [256]}},
        "a, b = b, a"]}}], "print": ["a"]}})j",
                                         steps, path.string()));
  Floats x(count);
  for (int at = 0; at < count; ++at) x[at] = static_cast<float>(at);
  const Expected expected{count, [=](std::int64_t at) { return (at + steps) % count + steps; }};
  const auto ours = [&](const Context& context) {
    return on_device([&, a = tilecl::array(context, x)] {
      return *job.run(context, {{"a", a}}).at("a").array();
    });
  };
  suite.measure("kernel-loop", 8.0 * count * steps, ours, expected,
                suite.peers({.work = Work::steps, .x = &x, .steps = steps}, expected));
  std::filesystem::remove(path);
}

void split_range(Suite& suite, const Floats& x) {
  constexpr std::int64_t group = 256;
  const std::int64_t count = std::ssize(x);
  const auto scaling = [&](const Context& context) {
    const auto out = std::make_shared<Array>(zeros(context, {count}, tilecl::DType::float32));
    return Runner{"tilecl in one enqueue",
                  [=, scale = tilecl::Program::from_text(context, source).kernel("scale"),
                   in = tilecl::array(context, x)] {
                    scale({.global = {count}, .local = {group}}, in, *out);
                    context.finish();
                  },
                  [=] { return out->to_vector<float>(); }};
  };
  const Expected expected{count, [&](std::int64_t at) { return 2.0 * x[at] + 1; }, rounding};
  suite.measure(
      suite.contexts(fmt::format("launch_groups={}", std::max<std::int64_t>(count / group / 64, 1))),
      "kernel-split", 8.0 * static_cast<double>(count), scaling, expected,
      {{scaling(suite.contexts("")[0]), expected}});
}

void fused_function(Suite& suite, const Floats& x) {
  const Floats y = random_floats(std::ssize(x), 2);
  const auto with = [&](const Context& context, bool is_built_in) {
    Runner runner = to_host([=, program = tilecl::Program::from_text(context, source),
                             a = tilecl::array(context, x), b = tilecl::array(context, y)] {
      return sum(is_built_in ? sqrt(a * a + b * b) : program.call("length_of", {a, b}));
    });
    runner.name = "tilecl's built-ins";
    return runner;
  };
  const Expected expected =
      one(total(std::ssize(x), [&](std::int64_t at) { return std::hypot(x[at], y[at]); }));
  suite.measure("user-function", 8.0 * static_cast<double>(x.size()),
                [&](const Context& context) { return with(context, false); }, expected,
                {{with(suite.contexts("")[0], true), expected}});
}

}  // namespace

void measure_kernels(Suite& suite) {
  if (suite.wants("kernel-loop")) small_steps(suite);
  if (!suite.wants("kernel-split") && !suite.wants("user-function")) return;
  const Floats x = random_floats(std::int64_t{1} << (28 - suite.settings().shrink), 1);
  if (suite.wants("kernel-split")) split_range(suite, x);
  if (suite.wants("user-function")) fused_function(suite, x);
}

}  // namespace bench
