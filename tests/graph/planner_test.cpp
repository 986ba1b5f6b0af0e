#include "host/graph/planner.hpp"

#include <fmt/format.h>

#include "host/graph/evaluate.hpp"
#include "host/graph/execute.hpp"
#include "tests/support/support.hpp"

// The planner on a context that has no device.
using namespace tilecl;

namespace {

class DryContext {
 public:
  Array stored(const Shape& shape, DType dtype = DType::float32) const {
    return detail::uninitialised(engine_, shape, dtype);
  }

  /// The first kernel's kind, and its numbers of stored outputs and of reducers.
  std::string first_kernel(const std::vector<Array>& wanted, const std::vector<Array>& welcome = {}) const {
    constexpr std::array kinds{"none", "map", "host", "devices", "rows"};
    detail::Request request{.host_reads = true};
    for (const Array& x : wanted) request.wanted.push_back(detail::Handles::node(x).get());
    for (const Array& x : welcome) request.welcome.emplace_back(detail::Handles::node(x));
    const detail::PlannedKernel kernel = detail::next_kernel(request, limits);
    return fmt::format("{} {} {}", kinds.at(static_cast<std::size_t>(kernel.kind)), kernel.stored.size(),
                       kernel.reduced.size());
  }

  detail::PlanLimits limits;

 private:
  std::shared_ptr<detail::Engine> engine_ =
      std::make_shared<detail::Engine>(detail::Engine::Dry{true, nullptr});
};

Array softmax_along(const Array& x, int axis) {
  const Array e = exp(x - max(x, {axis, true}));
  return e / sum(e, {axis, true});
}

}  // namespace

TEST_CASE("reductions over the same axes share a kernel, with element-wise outputs beside them") {
  const DryContext dry;
  const Array x = dry.stored({300, 1000});
  CHECK(dry.first_kernel({min(x), max(x), mean(x), stddev(x), sum(x > 0.5)}) == "host 0 5");
  CHECK(dry.first_kernel({mean(x, {0}), var(x, {0}), sum(x, {1})}) == "devices 0 2");
  CHECK(dry.first_kernel({x * 2, x + 1, sum(x)}) == "host 2 1");
  CHECK(dry.first_kernel({x * 2, x + 1, x[0] - 1}) == "map 2 0");
}

TEST_CASE("nothing joins a kernel that would change a reduction's order or a transpose's speed") {
  const DryContext dry;
  const Array x = dry.stored({512, 512});
  CHECK(dry.first_kernel({sum(x), sum(transpose(x) * 2)}) == "host 0 1");
  CHECK(dry.first_kernel({sum(x), astype(x, DType::float64)}) == "host 0 1");
  CHECK(dry.first_kernel({sum(x), sum(dry.stored({512, 513})[{Slice{}, Slice{1}}])}) == "host 0 1");
  CHECK(dry.first_kernel({x + 1, transpose(x) + 1}) == "map 1 0");
}

TEST_CASE("what nobody has asked for joins only if it shares work") {
  const DryContext dry;
  const Array x = dry.stored({1000});
  const Array y = dry.stored({1000});
  const Array term = exp(x);
  CHECK(dry.first_kernel({sum(x)}, {max(x), max(y), x * 2}) == "host 0 2");
  CHECK(dry.first_kernel({term + 1}, {term * y, y + 1}) == "map 2 0");
}

TEST_CASE("short rows are reduced and used again in one kernel") {
  DryContext dry;
  const Array x = dry.stored({300, 1000});
  CHECK(dry.first_kernel({softmax_along(x, 1)}) == "rows 1 2");
  CHECK(dry.first_kernel({argmax(x - mean(x, {1, true}), {1})}) == "rows 0 2");
  CHECK(dry.first_kernel({softmax_along(x, 0)}) == "devices 0 1");
  CHECK(dry.first_kernel({softmax_along(dry.stored({300, 100000}), 1)}) == "devices 0 1");

  // These read the results of other rows than their own.
  const Array square = dry.stored({300, 300});
  CHECK(dry.first_kernel({square - sum(square, {1})}) == "devices 0 1");
  CHECK(dry.first_kernel({square - sum(square, {1, true})[Slice{.step = -1}]}) == "devices 0 1");

  dry.limits.memory.tile_budget.buffer_bytes = 4096;
  CHECK(dry.first_kernel({softmax_along(x, 1)}) == "rows 0 2");
}

TEST_CASE("a scalar that only kernels read stays on the device") {
  DryContext dry;
  const Array x = dry.stored({100000});
  const Array centred = x - mean(x);
  CHECK(dry.first_kernel({centred}) == "devices 0 1");
  CHECK(dry.first_kernel({sqrt(sum(x))}) == "host 0 1");
  const Array held = max(x);
  CHECK(dry.first_kernel({x / held}) == "host 0 1");
  dry.limits.has_one_device = false;
  CHECK(dry.first_kernel({centred}) == "host 0 1");
}

TEST_CASE("a kernel's outputs are limited") {
  DryContext dry;
  const Array x = dry.stored({1 << 20});
  std::vector<Array> many;
  many.reserve(20);
  for (int factor = 0; factor < 20; ++factor) many.push_back(x * factor);
  CHECK(dry.first_kernel(many) == "map 8 0");
  dry.limits.memory.tile_budget.buffer_bytes = 1 << 20;
  CHECK(dry.first_kernel(many) == "map 3 0");
  dry.limits.fuses = false;
  CHECK(dry.first_kernel(many) == "map 1 0");
}
