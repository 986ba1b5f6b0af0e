#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <thread>

#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

// What whole programs launch, build and give.
using namespace tilecl;
using support::Reference;

namespace {

/// What the work adds to one of a context's counts.
std::uint64_t added_to(std::uint64_t Statistics::*count, const Context& context,
                       const std::function<void()>& work) {
  const std::uint64_t before = context.statistics().*count;
  work();
  return context.statistics().*count - before;
}

Array rounding_items(const Context& context, const Shape& shape) {
  const std::int64_t count = std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
  return reshape(array(context, support::Random(7).floats(count)), shape);
}

Values job_results(const Context& context, const std::string& steps, const std::string& print,
                   const RunOptions& options = {}) {
  return Job::from_text(fmt::format(R"({{"version": 1, "steps": [{}], "print": [{}]}})", steps, print))
      .run(context, {}, options);
}

}  // namespace

TEST_CASE("a reduction runs when it is read, together with those that are held, and only once") {
  const Context& context = support::context();
  const Reference items = support::small_numbers({5000});
  const Array x = items.on(context, DType::float32);
  CHECK(added_to(&Statistics::launches, context, [&] {
          sum(exp(x));
          sort(x);
          const Array least = min(x);
          const Array total = sum(x * 2);
          CHECK(least.item<double>() == std::ranges::min(items.items));
          CHECK(total.item<double>() == 2 * support::total(items.items));
          CHECK(sum(x * 2).item<double>() == total.item<double>());
          CHECK(sum(x * 3).item<double>() == 3 * support::total(items.items));
        }) == 2);
  const Array held = max(x);
  CHECK(added_to(&Statistics::launches, context, [&] { context.finish(); }) == 1);
}

TEST_CASE("a write changes neither a reduction that has yet to run nor what an equal call gives afterwards") {
  Array x = ones(support::context(), {5000}, DType::float32).eval();
  const Array before = sum(x);
  CHECK(added_to(&Statistics::kernel_bytes, x.context(), [&] { x.assign({0}, 11); }) < 21000);
  CHECK(sum(x).item<double>() == 5010);
  CHECK(before.item<double>() == 5000);
}

TEST_CASE("a reduction has the same bits alone, beside others and in a kernel of rows") {
  for (const char* tuning : {"cpu", "gpu", "gpu,row_kept_items=0"}) {
    for (const Shape& shape : {Shape{70, 1000}, Shape{40, 333}}) {
      CAPTURE(tuning);
      CAPTURE(shape[1]);
      const Array x = rounding_items(support::context({}, tuning), shape);
      const auto alone = var(x, {1, true}).to_vector<float>();
      const auto total = sum(x * x).item<float>();
      const Array spread = var(x, {1, true});
      const Array scaled = (x - mean(x, {1, true})) / spread;
      CHECK(added_to(&Statistics::launches, x.context(), [&] { scaled.eval(); }) == 1);
      CHECK(spread.to_vector<float>() == alone);
      const std::vector<Array> others{argmax(x), stddev(x)};
      CHECK(sum(x * x).item<float>() == total);
    }
  }
}

TEST_CASE("a reduction keeps its bits when its operand is evaluated") {
  for (const char* tuning : {"cpu", "gpu"}) {
    const Array x = rounding_items(support::context({}, tuning), {300, 500});
    const Array bytes = astype(x * 100, DType::int8).eval();
    const Array wide = astype(x, support::widest(DType::float64)).eval();
    int number = 0;
    for (const Array& t : {transpose(x), transpose(x) * 3, x[{Slice{}, Slice{1}}], x[{Slice{}, Slice{1}}] * 3,
                           astype(bytes, DType::float32) / 7, astype(wide, DType::float32) * 3, x * x[0]}) {
      CAPTURE(tuning);
      CAPTURE(number++);
      const auto sums = [&] {
        return std::tuple(sum(t, {0}).to_vector<float>(), sum(t * 3, {1}).to_vector<float>(),
                          sum(t).item<float>());
      };
      const auto before = sums();
      t.eval();
      CHECK(sums() == before);
    }
  }
}

TEST_CASE("a softmax agrees with the host in every context") {
  for (const Context& context : support::every_context()) {
    const Reference items = support::small_numbers({35, 3, 50});
    const Reference totals = items.reduced({2}, [](const std::vector<double>& row) {
      return std::transform_reduce(row.begin(), row.end(), 0.0, std::plus{},
                                   [](double item) { return std::exp(item); });
    });
    const Array x = items.on(context, DType::float32);
    const Array e = exp(x - max(x, {2, true}));
    support::check_items((e / sum(e, {2, true})).eval(),
                         Reference::generate(items.shape,
                                             [&](const auto& at) {
                                               return std::exp(items.at(at)) / totals.at({at[0], at[1]});
                                             }),
                         1e-5);
  }
}

TEST_CASE("loops that only element-wise work carries settle too, also where they are read") {
  const support::Folder cache;
  const support::Variable variable("TILECL_CACHE_DIR", cache.path().string());
  const Context context;
  Array x = array(context, std::vector<std::int64_t>(64, 1));
  Array v = x;
  std::uint64_t place = 1;
  std::uint64_t speed = 1;
  const auto builds_of = [&](int between_reads, const std::function<std::int64_t()>& read) {
    return added_to(&Statistics::builds, context, [&] {
      for (int pass = 1; pass <= 420; ++pass) {
        v = v - 3 * x;
        x = x + 5 * v;
        speed -= 3 * place;
        place += 5 * speed;
        if (pass % between_reads == 0) REQUIRE(read() == static_cast<std::int64_t>(place));
      }
    });
  };
  CHECK(builds_of(420, [&] { return x[0].item<std::int64_t>(); }) <= 5);
  CHECK(builds_of(1, [&] { return max(x).item<std::int64_t>(); }) <= 3);
  CHECK(builds_of(7, [&] { return x.to_vector<std::int64_t>()[9]; }) <= 3);
}

TEST_CASE("loops without eval() settle on a few kernels") {
  const support::Folder cache;
  const support::Variable variable("TILECL_CACHE_DIR", cache.path().string());
  const Context context;
  const Array a = rounding_items(context, {40, 64});
  const auto builds_of = [&](const std::function<void()>& pass) {
    return added_to(&Statistics::builds, context, [&] {
      for (int done = 0; done < 200; ++done) pass();
    });
  };
  Array x = a[0];
  CHECK(builds_of([&] { x = x - 1e-4 * matmul(matmul(a, x) - 1, a); }) <= 5);
  CHECK(builds_of([&] { x = x - 1e-4 * sum((sum(a * x, {1, true}) - 1) * a, {0}); }) <= 7);
  x = a[0];
  Array p = a[1];
  CHECK(builds_of([&] {
          p = p - 0.01 * x;
          x = x + 0.01 * p;
        }) <= 4);
  Array r = x = p = a[2];
  Array squares = sum(r * r);
  CHECK(builds_of([&] {
          const Array image = a[3] * p;
          const Array stride = squares / sum(p * image);
          x = x + stride * p;
          r = r - stride * image;
          const Array before = std::exchange(squares, sum(r * r));
          p = r + squares / before * p;
        }) <= 8);
}

TEST_CASE("a small view that outlives a write is copied, and not its base") {
  Array r = ones(support::context(), {200, 500}, DType::float32).eval();
  const std::uint64_t bytes = added_to(&Statistics::kernel_bytes, r.context(), [&] {
    for (std::int64_t row = 0; row < 199; ++row) {
      const Array p = r[row];
      r.assign({row + 1}, r[row + 1] + p);
      r.assign({row}, 0);
      if (row == 100) CHECK(p[0].item<double>() == 101);
    }
  });
  // A pass moves eight rows, and a copy of the base would be 400.
  CHECK(bytes <= 199 * 8 * 2000);
  CHECK(sum(r).item<double>() == 200 * 500);
}

TEST_CASE("indexing a lazy array computes only the items picked") {
  CHECK(support::json_of("(arange(10**13) * 2)[[1, 5, -1]]") == "[2, 10, 19999999999998]");
  const Array line = arange(support::context(), 1 << 18, DType::int32).eval();
  CHECK(support::json_of("(x[:, None] * 3 - x[None, :])[[7, 200000], [1, -1]]", {{"x", line}}) ==
        "[20, 337857]");
  CHECK(support::json_of("sum(sliding_window_view(x, (3,)) + arange(10**6)[:, None, None], axis=2)[[2], [5]]",
                         {{"x", line}}) == "[24]");
}

TEST_CASE("a long chain of views and of reductions needs no deep recursion") {
  Array line = arange(support::context(), 1'000'000'000'000) * 2;
  for (int step = 0; step < 50000; ++step) line = line[Slice{1}];
  CHECK(line[0].item<std::int64_t>() == 100000);
  const Array x = ones(support::context(), {20}, DType::int32).eval();
  Array total = sum(x);
  for (int step = 0; step < 300; ++step) total = max(x + total);
  CHECK(total.item<std::int64_t>() == 320);
}

TEST_CASE("reductions that wait keep no dropped array in memory") {
  const Context context;
  std::vector<Array> sums;
  for (int slope = 0; slope < 12; ++slope) {
    const Array x = (arange(context, 1 << 18, DType::int32) * slope).eval();
    sums.push_back(max(x[Slice{1}] - x[Slice{0, -1}]));
  }
  CHECK(context.statistics().peak_device_bytes < 4 << 20);
  for (int slope = 0; slope < 12; ++slope) CHECK(sums[slope].item<int>() == slope);
}

TEST_CASE("a file may be rewritten after its reduction, and the failure of a large one's stays its own") {
  const support::Folder folder;
  const Context context({.limits = "memory=1MiB"});
  const auto sum_of_rewritten = [&](std::size_t bytes) {
    const Array total =
        sum(load(context, folder.write("ones.bin", std::string(bytes, 1)), {.dtype = DType::uint8}));
    folder.write("ones.bin", "short");
    return total;
  };
  CHECK(sum_of_rewritten(1000).item<int>() == 1000);
  const Array spoilt = sum_of_rewritten(2 << 20);
  CHECK(sum(arange(context, 100)).item<int>() == 4950);
  context.finish();
  CHECK_THROWS_AS(spoilt.item<int>(), Error);
}

TEST_CASE("a view and its base may be stored by one kernel") {
  std::string view = "x";
  std::string other = "x";
  for (int term = 0; term < 29; ++term) view += " + 0.5";
  for (int term = 0; term < 27; ++term) other += " + 0.5";
  const std::string steps = fmt::format(
      R"j("x = (arange(100) + 0j)[arange(100)]", "a = ({})[::-1]", "b = a + ({})")j", view, other);
  const Values results = job_results(support::context(), steps, R"("a", "b")");
  CHECK(real(*results.at("a").array())[0].item<double>() == 99 + 14.5);
  CHECK(real(*results.at("b").array()).to_vector<double>() == std::vector(100, 99 + 28.0));
}

TEST_CASE("another thread's reductions do not join this one's kernel") {
  const Array x = rounding_items(support::context(), {5000});
  std::optional<Array> theirs;
  std::thread([&] { theirs = max(x); }).join();
  sum(x).eval();
  CHECK(added_to(&Statistics::launches, x.context(), [&] { theirs->eval(); }) == 1);
}

TEST_CASE("a job's element-wise loop runs many passes in a launch") {
  for (const Context& context : support::every_context()) {
    const std::string steps = R"j("a = arange(700) % 5", "x = a * 0", "y = a + 1",
        {"for": "i", "range": [3, 903, 3], "steps": ["t = (x + y) % 1009", "x, y = y, t + a"]})j";
    std::vector<KernelProfile> plan;
    const Values results =
        job_results(context, steps, R"("x", "t", "i")",
                    {.on_kernel = [&](const KernelProfile& kernel) { plan.push_back(kernel); }});
    const auto after_passes = [](bool of_x) {
      return Reference::generate({700}, [=](const auto& at) {
        std::int64_t x = 0;
        std::int64_t y = at[0] % 5 + 1;
        for (int pass = 0; pass < 300; ++pass) x = std::exchange(y, (x + y) % 1009 + at[0] % 5);
        return of_x ? x : y - at[0] % 5;
      });
    };
    support::check_items(*results.at("x").array(), after_passes(true));
    support::check_items(*results.at("t").array(), after_passes(false));
    CHECK(to_json(results.at("i")) == "900");
    CHECK(std::ranges::count(plan, "repeat", &KernelProfile::kind) == 1);
  }
}

TEST_CASE("passes that differ are not merged") {
  const auto after_loop = [](const std::string& start, const std::string& body) {
    const std::string steps = fmt::format(
        R"("x = {}", "k = 0", "z = x", {{"for": "i", "range": [21], "steps": [{}]}})", start, body);
    return to_json(job_results(support::context(), steps, R"("x")").at("x"));
  };
  CHECK(after_loop("arange(3)", R"("x = x + i")") == "[210, 211, 212]");
  CHECK(after_loop("arange(3)", R"("k = k + 1", "x = x + k")") == "[231, 232, 233]");
  CHECK(after_loop("arange(3)", R"("x = x[::-1] + 1")") == "[23, 22, 21]");
  CHECK(after_loop("arange(3)", R"j("x = roll(x, 2) + 1")j") == "[21, 22, 23]");
  CHECK(after_loop("arange(3)", R"j("x = x + (1 if x[0] < 5 else 2)")j") == "[37, 38, 39]");
  CHECK(after_loop("arange(3)", R"("x = x[[1, 2, 0]] + 1")") == "[21, 22, 23]");
  CHECK(after_loop("arange(3)", R"("x = x + z")") == "[0, 22, 44]");
  CHECK(after_loop("arange(3)", R"("x = x + 1 + x[0] % 2")") == "[41, 42, 43]");
  const std::string draw = R"j("x = x + integers(0, 1000, 3)")j";
  CHECK(after_loop("arange(3)", draw) == after_loop("arange(3)", draw + R"(, "assert i >= 0")"));
}

TEST_CASE("the large results of a job come from one kernel, also where one is made from another") {
  const Context& context = support::context();
  const Values results =
      job_results(context, R"j("a = arange(2**21, dtype='int32') * 3", "b = a + 1")j", R"("a", "b")");
  CHECK(added_to(&Statistics::launches, context, [&] {
          CHECK(results.at("b").array()->eval()[-1].item<int>() == 3 * (1 << 21) - 2);
          CHECK(results.at("a").array()->eval()[-1].item<int>() == 3 * (1 << 21) - 3);
        }) == 1);
}

TEST_CASE("the plan names each kernel's steps and bytes") {
  std::vector<KernelProfile> plan;
  job_results(
      support::context(),
      R"j("x = cumsum(ones(1000, dtype='float32'))", "unused = min(x)", "y = x * 2", "a = sum(y)", "b = max(x)")j",
      R"("a", "b")", {.on_kernel = [&](const KernelProfile& kernel) { plan.push_back(kernel); }});
  REQUIRE(plan.size() == 2);
  CHECK(plan[0].kind == "operation");
  CHECK(plan[1].kind == "fold");
  CHECK(plan[1].steps ==
        std::vector<std::string>{"step 3 (y = x * 2)", "step 4 (a = sum(y))", "step 5 (b = max(x))"});
  CHECK(plan[1].launches == 1);
  CHECK(plan[1].bytes == 4000);
}
