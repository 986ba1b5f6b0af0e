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

/// A job that runs the kernel `advance` again and again, from a to b and back.
class StepLoop {
 public:
  StepLoop(const char* source, std::string_view launch, int steps)
      : path_(std::filesystem::temp_directory_path() / fmt::format("tilecl-bench-{}.cl", getpid())),
        job_(tilecl::Job::from_text(fmt::format(R"j({{"version": 1, "inputs": {{"a": {{}}}}, "steps": [
      "b = zeros_like(a)",
      {{"for": "i", "range": [{}], "steps": [{{"kernel": "advance", "source": "{}", {}}}, "a, b = b, a"]}}],
      "print": ["a"]}})j",
                                                steps, path_.string(), launch))) {
    std::ofstream(path_) << source;
  }
  StepLoop(const StepLoop&) = delete;
  StepLoop& operator=(const StepLoop&) = delete;
  ~StepLoop() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }

  Runner on(const Context& context, const Floats& x, const tilecl::Shape& shape) const {
    return on_device([this, context, a = reshape(tilecl::array(context, x), shape)] {
      return *job_.run(context, {{"a", a}}).at("a").array();
    });
  }

 private:
  std::filesystem::path path_;
  tilecl::Job job_;
};

constexpr const char* line_launch = R"("args": ["a", "b", "a.size"], "global": ["a.size"], "local": [256])";

/// Each item is its place within a period, which a float holds exactly.
Floats sawtooth(std::int64_t count, std::int64_t period) {
  Floats x(count);
  for (std::int64_t at = 0; at < count; ++at) x[at] = static_cast<float>(at % period);
  return x;
}

/// Each step shifts the items by one, and adds 1.
Expected advanced(std::int64_t count, std::int64_t period, int steps) {
  return {count, [=](std::int64_t at) { return static_cast<double>((at + steps) % period + steps); }};
}

void small_steps(Suite& suite) {
  constexpr int count = 1024;
  const int steps = std::max(10000 >> suite.settings().shrink, 2);
  const StepLoop loop(step_source, line_launch, steps);
  const Floats x = sawtooth(count, count);
  const Expected expected = advanced(count, count, steps);
  suite.measure(
      "kernel-loop", 8.0 * count * steps,
      [&](const Context& context) { return loop.on(context, x, {count}); }, expected,
      suite.peers({.work = Work::steps, .x = &x, .steps = steps}, expected));
}

void image_steps(Suite& suite) {
  const std::int64_t side = 4096 >> (suite.settings().shrink / 2);
  const int steps = std::max(1000 >> suite.settings().shrink, 2);
  const StepLoop loop(image_step_source, R"("args": ["a", "b"], "global": "a.shape", "local": [16, 16])",
                      steps);
  const Floats x = sawtooth(side * side, side);
  const Expected expected = advanced(side * side, side, steps);
  suite.measure(
      "image-loop", 8.0 * static_cast<double>(x.size()) * steps,
      [&](const Context& context) {
        return loop.on(context, x, {side, side});
      },
      expected, suite.peers({.work = Work::image_steps, .x = &x, .steps = steps}, expected));
}

void guarded_steps(Suite& suite, const std::string& name, int count_bits) {
  constexpr std::int64_t period = 256;
  const std::int64_t count = std::max(std::int64_t{1} << count_bits >> suite.settings().shrink, period);
  const int steps = std::max(100 >> suite.settings().shrink, 2);
  const StepLoop loop(step_source, line_launch, steps);
  const Floats x = sawtooth(count, period);
  const Expected expected = advanced(count, period, steps);
  Runner unguarded = loop.on(suite.contexts("")[0], x, {count});
  unguarded.name = "tilecl without the guard";
  suite.measure({Context({.device = suite.settings().device, .guard = true})}, name,
                8.0 * static_cast<double>(count) * steps,
                [&](const Context& context) { return loop.on(context, x, {count}); }, expected,
                {{unguarded, expected}});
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
  if (suite.wants("image-loop")) image_steps(suite);
  if (suite.wants("guard")) guarded_steps(suite, "guard", 26);
  if (suite.wants("guard-small")) guarded_steps(suite, "guard-small", 20);
  if (!suite.wants("kernel-split") && !suite.wants("user-function")) return;
  const Floats x = random_floats(std::int64_t{1} << (28 - suite.settings().shrink), 1);
  if (suite.wants("kernel-split")) split_range(suite, x);
  if (suite.wants("user-function")) fused_function(suite, x);
}

}  // namespace bench
