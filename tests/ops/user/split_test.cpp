#include <algorithm>
#include <numeric>

#include "tests/support/support.hpp"

namespace split {
namespace {

using namespace tilecl;
using support::check_error;
using support::context;

const Context& splitting() { return context("launch_groups=3"); }

std::vector<int> counting_from(int first, int count) {
  std::vector<int> items(count);
  std::iota(items.begin(), items.end(), first);
  return items;
}

/// What the expression gives in each of 10 groups of 2, which take four enqueues.
std::vector<int> values_of(const std::string& head, const std::string& value,
                           const ProgramOptions& options = {}) {
  Array out = full(splitting(), {20}, -1, DType::int32);
  const std::string source = "int place(void) { return get_global_id(0); }\n" + head +
                             "\nkernel void k(global int* out) { out[place()] = " + value + "; }";
  Program::from_text(splitting(), source, options).kernel("k")({{20}, {2}}, out);
  return out.to_vector<int>();
}

constexpr const char* with_variables = R"(
#define DECLARE(name) global int name
DECLARE(visits);
global int squares[3] = {0, 1, 4};
#ifdef NEVER
global int stride;
#else
constant int stride = 1;
#endif
int next(void) { return atomic_add(&visits, stride); }
kernel void draw(global int* out) { out[get_global_id(0)] = next(); }
kernel void peek(global int* out) { out[get_global_id(0)] = visits; }
kernel void look_up(global int* out) { out[get_global_id(0)] = stride * squares[get_global_id(0) % 3]; }
int ticket(void) { static global int calls; return atomic_inc(&calls); }
kernel void count(global int* out) { out[get_global_id(0)] = ticket(); })";

/// Nothing, with a message, if the device has no program-scope variables. Each has variables of its own.
std::optional<Program> program_with_variables(const Context& on, int number) {
  try {
    Program::from_text(on, "global int n; kernel void k(global int* out) { *out = ++n; }",
                       {.options = "-cl-std=CL2.0"});
  } catch (const Error& error) {
    MESSAGE("skipped, as the device has no program-scope variables: ", std::string(error.what()));
    return std::nullopt;
  }
  return Program::from_text(on, with_variables,
                            {.defines = {{"NUMBER", std::to_string(number)}}, .options = "-cl-std=CL2.0"});
}

std::vector<int> sorted_after(const Program& program, const char* kernel, std::int64_t count) {
  Array out = zeros(splitting(), {count}, DType::int32);
  program.kernel(kernel)({{count}, {1}}, out);
  std::vector<int> items = out.to_vector<int>();
  std::ranges::sort(items);
  return items;
}

}  // namespace

TEST_CASE("a split kernel may redefine the work-item functions") {
  const std::vector<int> ids = counting_from(0, 20);
  CHECK(values_of("#define get_global_id(d) ((int)get_global_id(d))", "get_global_id(0)") == ids);
  CHECK(values_of("#undef get_global_id\n#undef get_group_id",
                  "get_global_id(0) + get_group_id(0) - place() / 2") == ids);
  CHECK(values_of("#define get_global_id(d) (get_group_id(d) * get_local_size(d) + get_local_id(d) + 5)",
                  "get_global_id(0)") == counting_from(5, 20));
  CHECK(values_of("", "get_global_size(0) + place()",
                  {.defines = {{"get_global_size(d)", "(2 * get_global_size(d))"}}}) ==
        counting_from(40, 20));
  CHECK(values_of("#define get_local_size(d) 100\n#define get_local_id(d) 7",
                  "get_global_id(0) + get_local_size(0)") == counting_from(100, 20));
  CHECK(values_of(R"(#pragma push_macro("get_num_groups")
#define get_num_groups(d) 0
#pragma pop_macro("get_num_groups")
#define ASK(what) get_##what(0))",
                  "ASK(num_groups) + ASK(global_offset) + ASK(global_id)") == counting_from(10, 20));
  CHECK(values_of("#if __OPENCL_C_VERSION__ < 200\n#define get_global_linear_id() get_global_id(0)\n#endif",
                  "get_global_linear_id()") == ids);
}

TEST_CASE("split ranges share a build, and answer as OpenCL defines") {
  constexpr const char* source = R"(kernel void k(global long* out) {
    size_t place = 0;
    for (int axis = 3; axis-- > 0;) place = place * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
    for (int axis = 0; axis < 3; ++axis)
      vstore8((long8)(get_global_id(axis), get_group_id(axis), get_num_groups(axis), get_global_size(axis), get_global_offset(axis),
                      get_local_size(axis), get_local_id(axis), get_work_dim()), 3 * place + axis, out);
  })";
  const auto check = [](const Kernel& kernel, const Context& on, Launch launch) {
    const auto axes = std::ssize(launch.global);
    const std::int64_t count = std::reduce(launch.global.begin(), launch.global.end(), 1L, std::multiplies{});
    Array out = zeros(on, {24 * count}, DType::int64);
    kernel(launch, out);
    launch.global.resize(3, 1);
    launch.local.resize(3, 1);
    launch.offset.resize(3, 0);
    std::vector<std::int64_t> expected;
    for (std::int64_t place = 0; place < count; ++place) {
      for (std::int64_t axis = 0, rest = place; axis < 3; rest /= launch.global[axis++]) {
        const std::int64_t size = launch.global[axis];
        const std::int64_t group = launch.local[axis];
        const std::int64_t at = rest % size;
        expected.insert(expected.end(),
                        {launch.offset[axis] + at, at / group, (size + group - 1) / group, size,
                         launch.offset[axis], std::min(group, size - at / group * group), at % group, axes});
      }
    }
    CHECK(out.to_vector<std::int64_t>() == expected);
  };
  // A source that the cache has never seen shows every build.
  const Context on({.limits = "launch_groups=3"});
  const Kernel kernel =
      Program::from_text(on, source, {{{"UNSEEN", std::to_string(std::random_device{}())}}}).kernel("k");
  check(kernel, on, {{8, 6}, {2, 1}, {1, 1}});
  const std::uint64_t builds = on.statistics().builds;
  for (const std::int64_t size : {7, 5, 4}) check(kernel, on, {{2 * size, size}, {2, 1}, {9 - size, 30000}});
  CHECK(on.statistics().builds == builds);

  const Context& wide = context("launch_groups=9000");
  const Kernel usual = Program::from_text(splitting(), source).kernel("k");
  check(usual, splitting(), {{14}, {2}, {std::int64_t{5} << 31}});
  check(usual, splitting(), {{4, 3, 5}, {2, 1, 1}, {0, 2000, 7}});
  check(Program::from_text(wide, source).kernel("k"), wide, {{2, 33000}, {2, 1}, {3, 0}});

  // The refusal says under which option the device has non-uniform groups.
  std::string refusal;
  try {
    check(usual, splitting(), {{7}, {2}});
  } catch (const Error& error) {
    refusal = error.what();
  }
  REQUIRE(refusal.find("does not divide") != std::string::npos);
  const std::size_t option = refusal.find("-cl-std=");
  if (option == std::string::npos) {
    MESSAGE("non-uniform groups are skipped, as the device has none");
    return;
  }
  for (const Context& each : {context(), splitting()}) {
    const Kernel uneven = Program::from_text(each, source, {.options = refusal.substr(option)}).kernel("k");
    check(uneven, each, {{13}, {4}});
    check(uneven, each, {{7, 5}, {4, 2}, {1, 2}});
  }
}

TEST_CASE("a redefinition that tilecl cannot follow is refused") {
  check_error(
      [&] { values_of("size_t __attribute__((overloadable)) get_local_size(uint axis) { return 3; }", "0"); },
      {"get_local_size"});
  const support::Folder folder;
  const auto including = [&](const char* name, const char* text) {
    return "#define SAME(name) name\n#include SAME(\"" + folder.write(name, text).string() + "\")";
  };
  CHECK(values_of(including("shift.h", "#define SHIFT 3\n"), "get_global_id(0) + SHIFT") ==
        counting_from(3, 20));
  check_error([&] { values_of(including("ids.h", "#undef get_global_id\n"), "get_global_id(0)"); },
              {"launch_groups=3", "cannot be split", "get_global_id is redefined"});
}

TEST_CASE("a compiler's own way to a group's number is refused only where it is compiled") {
  const std::string source = R"(
#ifdef USED
int group(void) { int number; __asm__("mov.u32 %0, %%ctaid.x;" : "=r"(number)); return number; }
#endif)";
  CHECK(values_of(source, "get_global_id(0)") == counting_from(0, 20));
  if (splitting().devices()[0].platform != "NVIDIA CUDA") {
    MESSAGE("the refusal is skipped, as only NVIDIA's compiler takes PTX");
    return;
  }
  check_error([&] { values_of(source, "group()", {.defines = {{"USED", "1"}}}); }, {"cannot be split"});
}

TEST_CASE("program-scope variables last through a split range and its repeats") {
  const std::optional<Program> program = program_with_variables(splitting(), 1);
  if (!program) return;
  CHECK(sorted_after(*program, "draw", 10) == counting_from(0, 10));
  CHECK(sorted_after(*program, "draw", 10) == counting_from(10, 10));
  // This kernel uses only a constant, and a variable that never changes.
  CHECK(sorted_after(*program, "look_up", 3) == std::vector{0, 1, 4});
  CHECK(sorted_after(*program, "look_up", 5) == std::vector{0, 0, 1, 1, 4});
}

TEST_CASE("a launch that would see another copy of a variable is refused") {
  const std::optional<Program> program = program_with_variables(splitting(), 2);
  if (!program) return;
  CHECK(sorted_after(*program, "draw", 2) == counting_from(0, 2));
  check_error([&] { sorted_after(*program, "draw", 10); },
              {"launch_groups=3", "program-scope variable (visits)"});
  check_error([&] { sorted_after(*program, "peek", 10); }, {"(visits)", "earlier launch of draw"});
  CHECK(sorted_after(*program, "draw", 2) == counting_from(2, 2));

  CHECK(sorted_after(*program, "count", 10) == counting_from(0, 10));
  CHECK(sorted_after(*program, "count", 5) == counting_from(10, 5));
  check_error([&] { sorted_after(*program, "count", 1); }, {"(calls in ticket)"});
}

TEST_CASE("blocks share one copy of a variable, on any number of devices") {
  const Context on({.device = "all", .limits = "alloc=1KiB"});
  const std::optional<Program> program = program_with_variables(on, 3);
  if (!program) return;
  Array out = zeros(on, {1100}, DType::int32);
  for_each_block({{out}}, [&](std::int64_t /*start*/) { program->kernel("draw")({{out.size()}}, out); });
  std::vector<int> items = out.to_vector<int>();
  std::ranges::sort(items);
  CHECK(items == counting_from(0, 1100));

  const auto rebuilding = [&](std::int64_t start) {
    program_with_variables(on, 4 + static_cast<int>(start))->kernel("draw")({{out.size()}, {1}}, out);
  };
  check_error([&] { for_each_block({{out}}, rebuilding); }, {"defines differ between blocks"});
}

}  // namespace split
