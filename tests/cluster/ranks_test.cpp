#include <fmt/format.h>

#include "host/driver/communicator.hpp"
#include "host/graph/evaluate.hpp"
#include "host/storage/storage.hpp"
#include "tests/support/support.hpp"

// CTest runs these on three ranks.

using namespace tilecl;
using support::check_error;

namespace {

int own_rank() { return Cluster::world().rank(); }

/// Only one rank has the limits, and the ranks have different numbers of devices.
const Context& on_ranks() {
  // Never destroyed: drivers may be gone before static objects are.
  static const auto& context = *new Context({.device = own_rank() == 2 ? "all" : "",
                                             .limits = own_rank() == 1 ? "alloc=4KiB,memory=64KiB" : "",
                                             .cluster = Cluster::world()});
  return context;
}

std::string result_of(const Context& context, const std::string& steps) {
  const Job job = Job::from_text(fmt::format(R"({{"version": 1, "steps": [{}], "print": ["r"]}})", steps));
  return to_json(job.run(context).at("r"));
}

/// The work has to be exact.
void check_as_alone(const std::string& steps) {
  INFO(steps);
  CHECK((result_of(on_ranks(), steps) == result_of(support::context("alloc=4KiB,memory=64KiB"), steps)));
}

std::uint64_t bytes_sent_by(const std::function<void()>& work) {
  const auto so_far = [] {
    std::uint64_t bytes = 0;
    for (const Statistics& rank : on_ranks().statistics_of_ranks()) bytes += rank.sent_bytes;
    return bytes;
  };
  const std::uint64_t before = so_far();
  work();
  return so_far() - before;
}

Array scattered(const Context& context, std::int64_t size) {
  return (arange(context, size) * 7919 % 1009).eval();
}

constexpr const char* line = R"j("x = arange(6000) * 7919 % 1009", "t = clock()", )j";

constexpr const char* stencil_source = R"(
kernel void smooth(global const long* from, global long* to, int rows, int columns) {
  const int row = get_global_id(1), column = get_global_id(0), at = row * columns + column;
  const bool is_inside = row > 0 && column > 0 && row < rows - 1 && column < columns - 1;
  to[at] = is_inside ? (from[at - 1] + from[at + 1] + from[at - columns] + from[at + columns]) % 1009 : 1;
}
kernel void tally(global const long* items, global long* total, int count) {
  for (int at = 0; at < count; ++at) *total = (*total * 3 + items[at]) % 1000003;
})";

}  // namespace

TEST_CASE("ranks take the least limits, and all get tiles") {
  CHECK(on_ranks().devices()[0].alloc_bytes == 4096);
  CHECK(sum(scattered(on_ranks(), 10 * 1009)).item<std::int64_t>() == 10 * 1008 * 1009 / 2);
  for (const Statistics& rank : on_ranks().statistics_of_ranks()) CHECK(rank.launches > 0);
}

TEST_CASE("every kind of pass gives the answer of one process") {
  for (
      const char* steps : {
          R"j("r = (x[::-1] + x, argmax(x), reshape(x, (60, 100)).T + 0)")j",
          R"j("y = x", "y[5::7] = -1", "y[2000:4001] = x[:2001]", "r = (x, y)")j",
          R"j("m = reshape(x, (100, 60))", "r = (sum(m, axis=0), sum(m, axis=1))")j",
          R"j("v = float32((x - 500) << x % 50)", "r = (sum(v, exact=True), sum(reshape(v, (100, 60)), axis=0, exact=True))")j",
          R"j("r = (cumsum(x), cumsum(reshape(x, (4, 1500)), axis=0))")j",
          R"j("r = (x[x < 300], x[x * 5], x[x < 0])")j",
          R"j("y = x", "y[x * 5] = x", "r = y")j",
          R"j("r = (bincount(x % 30), segment_sum(x, [1, 1, 700, 5990]))")j",
          R"j("p = arange(9000) * 7919 % 9000", "r = ((p * 3)[p], bincount(p // 2 * 2))")j",
          R"j("p = arange(9000) * 7919 % 9000", "r = p", "r[p // 2 * 2] = p")j",
          R"j("p = arange(9000) * 7919 % 9000", "r = searchsorted(arange(9000) // 3, p)")j",
          R"j("r = sort_by_key(x, x[::-1])")j",
          R"j("r = reshape(x, (100, 60)) @ reshape(x, (60, 100))")j",
      }) {
    check_as_alone(line + std::string(steps));
  }
}

TEST_CASE("tiles that cut short rows do not write over each other") {
  const Context shared({.limits = "alloc=64KiB", .cluster = Cluster::world()});
  for (const char* steps : {R"j("r = reshape(x[:30000], (100, 300)).T + 0")j",
                            R"j("r = cumsum(reshape(x[8190:38190], (-1, 30)), axis=0)")j"}) {
    const std::string all = R"j("x = arange(40000) * 7919 % 1009", "t = clock()", )j" + std::string(steps);
    CHECK((result_of(shared, all) == result_of(support::context(), all)));
  }
}

TEST_CASE("a draw within blocks counts on every rank") {
  Array items = scattered(on_ranks(), 1000);
  for_each_block({{items}}, [&](std::int64_t /*start*/) { random_bits(on_ranks(), {4}); });
  CHECK(any(random_bits(on_ranks(), {4}) != random_bits(on_ranks(), {4}, {.stream = 0})).item<bool>());
}

TEST_CASE("an operator that does not commute keeps its order across ranks") {
  const Array x = scattered(on_ranks(), 6000);
  CHECK(reduce(x, {"b < 0 ? a : b", "-1"}).item<std::int64_t>() == 5999 * 7919 % 1009);
}

TEST_CASE("ranks share scans of every kind, along lines, rows and columns") {
  for (const char* steps : {
           R"j("r = (cumsum(x, exclusive=True), cummin(2000 - x // 2 - arange(6000) // 9), cummax(x))")j",
           R"j("r = (cumprod(where(x % 2, 1.0, -1.0)), cumsum(x[3:]), cumsum(x[::-1]), cumsum(sort(x)))")j",
           R"j("r = (cumsum(x[:511]), cumsum(x[:512]), cumsum(x[:513]), cumsum(arange(40000) % 7))")j",
           R"j("r = (cumsum(reshape(x, (3, 2000)), axis=1), cumsum(reshape(x, (2000, 3)), axis=0))")j",
           R"j("r = (cumsum(reshape(x, (750, 8)), axis=0), cumsum(reshape(x, (2, 375, 8)), axis=1))")j",
       }) {
    check_as_alone(line + std::string(steps));
  }
  const Array x = scattered(on_ranks(), 40000);
  std::vector<std::int64_t> latest(40000);
  for (std::int64_t at = 0, last = -1; at < 40000; ++at) latest[at] = last = at * 7919 % 1009 < 2 ? at : last;
  const Array marks = where(x < 2, arange(on_ranks(), 40000), -1);
  CHECK((scan(marks, {"b < 0 ? a : b", "-1"}).to_vector<std::int64_t>() == latest));
}

TEST_CASE("the totals of a shared scan are right in a GPU's shapes too") {
  for (const char* tuning : {"gpu,scan_group=32,scan_steps=2,scan_single_batches=1",
                             "gpu,look_back=1,scan_group=32,scan_steps=2,scan_single_batches=1"}) {
    const Context shared({.limits = "alloc=32KiB", .tuning = tuning, .cluster = Cluster::world()});
    const std::string steps = R"j("x = arange(20000) * 7919 % 1009", "t = clock()",
        "r = (cumsum(x), cumsum(reshape(x, (2500, 8)), axis=0))")j";
    CHECK((result_of(shared, steps) == result_of(support::context(), steps)));
  }
}

TEST_CASE("a shared scan of floats is accurate and repeats bit for bit") {
  const Array x = uniform(on_ranks(), {40000}).eval();
  const std::vector<float> items = x.to_vector<float>();
  const std::vector<float> sums = cumsum(x).to_vector<float>();
  CHECK((cumsum(x).to_vector<float>() == sums));
  double total = 0;
  double worst = 0;
  for (std::size_t at = 0; at < items.size(); ++at) {
    total += items[at];
    worst = std::max(worst, std::abs(sums[at] - total) / total);
  }
  CHECK(worst < 2e-6);
}

TEST_CASE("maps, sums and scans list neither tiles nor writes") {
  const auto is_dealt = [](const Array& x) {
    return detail::whole_storage(x)->distribution().deal() != nullptr;
  };
  const auto sent_for = [&](std::int64_t size) {
    const Array x = scattered(on_ranks(), size);
    CHECK(is_dealt(cumsum(x).eval()));
    CHECK(is_dealt((reshape(x, {-1, 48}) * arange(on_ranks(), 48)).eval()));
    return bytes_sent_by([&] { sum((x * 2).eval()); });
  };
  CHECK(sent_for(4800) == sent_for(48000));
}

TEST_CASE("slices, rows and columns are planned without lists") {
  // A list would send 24 bytes for each tile, to each rank.
  const auto check_flat = [](const char* name, const std::function<void(Array&)>& work) {
    const auto sent_for = [&](std::int64_t rows) {
      Array grid = reshape(scattered(on_ranks(), rows * 16), {rows, 16});
      work(grid);
      return bytes_sent_by([&] { work(grid); });
    };
    INFO(std::string(name));
    CHECK(sent_for(640) == sent_for(6400));
  };
  const std::vector<Index> inner{Slice{1, -1}, Slice{1, -1}};
  check_flat("a slice", [&](Array& grid) { (grid[inner] * 2).eval(); });
  check_flat("an assignment", [&](Array& grid) { grid.assign(inner, 7); });
  check_flat("rows", [](Array& grid) { sum(grid, {.axis = 1}).eval(); });
  check_flat("columns", [](Array& grid) { sum(grid, {.axis = 0}).eval(); });
}

TEST_CASE("a pass over a sort's result is planned without lists") {
  const Array sorted = sort(scattered(on_ranks(), 100000)).eval();
  // The first pass moves the borders between the ranks to whole packs.
  const Array doubled = (sorted * 2).eval();
  CHECK(bytes_sent_by([&] { (doubled + 1).eval(); }) ==
        bytes_sent_by([&] { scattered(on_ranks(), 100000); }));
}

TEST_CASE("a loop over slices keeps its answer, as the ranks' borders move") {
  for (const char* pass : {
           R"j("m[1:-1, 1:-1] = (m[2:, 1:-1] + m[:-2, 1:-1] + m[1:-1, 2:]) % 1009", "m[3:, ::2] += 1")j",
           R"j("m = (m[1:, :-1] + m[:-1, 1:]) % 1009")j",
           R"j("m = (m + sum(m, axis=1)[:, None] + max(m[::2], axis=0)) % 1009")j",
           R"j("m = reshape(sort(reshape(m, -1)), (-1, 15))", "m[i::3] *= 5", "m = m % 1009")j",
       }) {
    check_as_alone(fmt::format(
        R"j({} "m = reshape(x, (400, 15))", {{"for": "i", "range": [12], "steps": [{}]}}, "r = m")j", line,
        pass));
  }
}

TEST_CASE("blocks trade only their halos, by rows or by columns") {
  constexpr std::int64_t length = 3000;
  constexpr std::int64_t width = 32;
  for (const int axis : {0, 1}) {
    const auto stepper = [&](const Context& context) {
      const Kernel smooth = Program::from_text(context, stencil_source).kernel("smooth");
      return [=](Array& grid) {
        Array next = zeros_like(grid);
        for_each_block({{grid, next}, 1, axis}, [&](std::int64_t /*start*/) {
          const Shape shape = grid.shape();
          smooth({.global = {shape[1], shape[0]}}, grid, next, shape[0], shape[1]);
        });
        grid = next;
      };
    };
    const Shape shape = axis == 0 ? Shape{length, width} : Shape{width, length};
    Array shared = reshape(scattered(on_ranks(), length * width), shape);
    Array alone = reshape(scattered(support::context(), length * width), shape);
    for (int step = 0; step < 2; ++step) stepper(support::context())(alone);
    stepper(on_ranks())(shared);
    // Four rows cross the two borders. The rest is the ranks' agreeing.
    CHECK(bytes_sent_by([&] { stepper(on_ranks())(shared); }) < 4 * width * 8 + 2000);
    if (axis == 0) CHECK(detail::whole_storage(shared)->distribution().deal() != nullptr);
    CHECK((shared.to_vector<std::int64_t>() == alone.to_vector<std::int64_t>()));
  }
}

TEST_CASE("blocks that write another array run in order") {
  Array items = scattered(on_ranks(), 3000);
  Array total = zeros(on_ranks(), {1}, DType::int64);
  const Kernel tally = Program::from_text(on_ranks(), stencil_source).kernel("tally");
  for_each_block({{items}},
                 [&](std::int64_t /*start*/) { tally({.global = {1}}, items, total, items.size()); });
  std::int64_t expected = 0;
  for (std::int64_t at = 0; at < 3000; ++at) expected = (expected * 3 + at * 7919 % 1009) % 1000003;
  CHECK(total.item<std::int64_t>() == expected);
}

TEST_CASE("a reduction sends the same for any size") {
  const auto sent_for = [](std::int64_t rows) {
    const Array table = reshape(scattered(on_ranks(), rows * 64), {rows, 64});
    return bytes_sent_by([&] { sum(table), sum(table, {0}); });
  };
  CHECK(sent_for(96) == sent_for(960));
}

TEST_CASE("an error on one rank is thrown on all, which then go on") {
  const Array x = scattered(on_ranks(), 6000);
  for (int failing = 0; failing < 3; ++failing) {
    const auto fails_alone = [&] {
      if (own_rank() == failing) throw Error(ErrorKind::assertion, "no luck");
      cumsum(x[Slice{{}, {}, -1}]);
    };
    check_error([&] { Cluster::world().together(fails_alone); }, {fmt::format("rank {}: no luck", failing)},
                ErrorKind::assertion);
    if (own_rank() == failing) on_ranks().cancel();
    check_error([&] { cumsum(x); }, {"cancelled"}, ErrorKind::cancelled);
    on_ranks().resume();
  }
  check_error([&] { sum(x + own_rank()); }, {"not doing the same work"});
  check_error([&] { own_rank() == 0 ? min(x) : max(x); }, {"not doing the same work"});
  check_error([&] { own_rank() == 0 ? cummin(x) : cummax(x); }, {"not doing the same work"});
  check_error(
      [&] {
        Job::from_text(R"({"version": 1, "params": {"k": 1}, "steps": []})")
            .run(on_ranks(), {{"k", own_rank()}});
      },
      {"param 'k'"});
  CHECK(cumsum(x)[1008].item<std::int64_t>() == 1008 * 1009 / 2);
}

TEST_CASE("a message may pass 2 GiB") {
  constexpr std::size_t bytes = (std::size_t{1} << 31) + 5;
  detail::Messenger& messenger = *detail::Handles::messenger(Cluster::world());
  Cluster::world().together([&] {
    if (own_rank() == 0) {
      detail::Message message(bytes);
      message.back() = std::byte{7};
      messenger.hand_over(1, std::move(message));
    } else if (own_rank() == 1) {
      const detail::Message message = messenger.take_over(0);
      CHECK(message.size() == bytes);
      CHECK(message.back() == std::byte{7});
    }
  });
}
