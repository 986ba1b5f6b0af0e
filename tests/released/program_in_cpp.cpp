// Uses each family of the first release's C++ interface. It must never need a change.
#include <iostream>
#include <tilecl/tilecl.hpp>

namespace {

using namespace tilecl;

void show(const char* label, const Value& value) { std::cout << label << ' ' << to_json(value) << '\n'; }

Array whole(const Array& x) { return astype(round(x), DType::int32); }

void use_arrays(const Context& context, const Array& line) {
  Array table = reshape(line, {-1, 3});
  table.assign({0, Slice{1}}, 0);
  show("assigned", table);
  show("sum", sum(table * 2, {.axis = 1}));
  show("cumsum", cumsum(line, {.exclusive = true}));
  show("mask", line[line > 3]);
  show("sort", sort(line, {.descending = true}));
  show("histogram", histogram(line, {.count = 2, .range = {{0, 10}}}).counts);
  show("random", random_bits(context, {2}, {.seed = 0, .stream = 0}));
  RunningStatistics running(context, DType::int32);
  running.push(line);
  show("running", running.max());
}

void use_algebra(const Context& context) {
  const Array a = array(context, std::vector<float>{2, 1, 1, 3}, {2, 2});
  const Array b = array(context, std::vector<float>{4, 7});
  const Array positions = array(context, std::vector{0, 1});
  show("solve", whole(solve(a, b)));
  show("fft", whole(real(fft(b))));
  show("sparse", whole(matmul(sparse(b, positions, positions, {2, 2}), b)));
}

void use_own_code(const Context& context, Array line) {
  const Program program = Program::from_text(context,
                                             "int larger(int a, int b) { return max(a, b); }\n"
                                             "kernel void add(global int* x) { x[get_global_id(0)] += N; }",
                                             {.defines = {{"N", "10"}}});
  for_each_block({.arrays = {line}},
                 [&](std::int64_t) { program.kernel("add")({.global = {line.size()}}, line); });
  show("kernel", line);
  show("function", program.call("larger", {line, 14}));
  show("operator", reduce(line, {.combine = "larger(a, b)", .identity = "0", .program = program}));
}

void use_jobs(const Context& context, const Array& line) {
  save(line, "line.h5", {.key = "line"});
  show("evaluate", evaluate(context, "x[::-2]", {{"x", load(context, "line.h5", {.key = "line"})}}));
  Job job = Job::from_text(R"({"version": 1, "params": {"n": 1}, "steps": ["m = n + 1"], "print": ["m"]})");
  job.set_param("n", "2**4");
  show("job", job.run(context).at("m"));
  try {
    reshape(line, {4});
  } catch (const Error& error) {
    show("error", error.kind() == ErrorKind::usage);
  }
}

}  // namespace

int main() {
  try {
    const Context context({.limits = "memory=64MiB"});
    const Array line = array(context, std::vector{3, 1, 4, 1, 5, 9});
    use_arrays(context, line);
    use_algebra(context);
    use_own_code(context, line);
    use_jobs(context, line);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
