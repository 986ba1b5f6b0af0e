#include <algorithm>
#include <cmath>

#include "host/graph/node.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

// Seeded random programs, whose arrays are held, dropped, written and read in any order. Each runs with
// fusion, without it, and on the host. Items are small integers, so that answers are exact.
using namespace tilecl;
using support::Reference;

namespace {

struct ProgramVariable {
  Array fused;
  Array unfused;
  Reference reference;
  double bound;  ///< No item is larger in size.
};

class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed)
      : random_(seed),
        shape_{pick<std::int64_t>({3, 33, 40, 70}), pick<std::int64_t>({4, 17, 40, 64, 100})},
        options_{.device = pick({"", "", "all"}),
                 .limits = pick({"", "", "alloc=4KiB,memory=64KiB", "group=5,launch_groups=3"}),
                 .tuning = pick({"cpu", "gpu", "gpu,fold_least_steps=1", "cpu,build_threads=3"})},
        fused_(options_),
        unfused_(options_) {
    detail::engine_of(unfused_)->stop_fusing();
  }

  void run() {
    variables_ = {input(), input()};
    for (int count = 0; count < 14; ++count) step();
    std::ranges::shuffle(variables_, random_.engine());
    for (const ProgramVariable& variable : variables_) check(variable);
  }

 private:
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random_.between(0, std::ssize(choices) - 1)];
  }

  std::size_t any_place() { return random_.between(0, std::ssize(variables_) - 1); }

  ProgramVariable input() {
    const Reference items = Reference::generate(shape_, [&](const auto&) { return random_.between(-5, 5); });
    const DType dtype = pick({DType::float32, DType::float32, DType::int32});
    return {items.on(fused_, dtype), items.on(unfused_, dtype), items, 5};
  }

  void check(const ProgramVariable& variable) {
    const bool keeps = random_.one_in(2);
    for (const Array& x : {variable.fused, variable.unfused})
      support::check_items(keeps ? x.eval() : x, variable.reference);
  }

  void step() {
    const std::size_t place = any_place();
    const std::int64_t action = random_.between(0, 11);
    if (action == 0) return check(variables_[place]);
    if (action == 1) return write(variables_[place], variables_[any_place()]);
    const ProgramVariable& x = variables_[place];
    ProgramVariable result = action == 2  ? reversed(x)
                             : action < 6 ? reduced(x)
                             : action < 9 ? combined(x, reduced(x))
                                          : combined(x, variables_[any_place()]);
    // Beyond this, a float32 sum of all the items could round.
    if (result.bound > 2000) return check_if_exact(result);
    if (random_.one_in(3) && place > 0) {
      variables_[place] = std::move(result);
    } else {
      variables_.push_back(std::move(result));
    }
  }

  void check_if_exact(const ProgramVariable& variable) {
    if (variable.bound < 1 << 24) check(variable);
  }

  static ProgramVariable reversed(const ProgramVariable& x) {
    const Slice back{.step = -1};
    return {x.fused[back], x.unfused[back],
            Reference::generate(x.reference.shape,
                                [&](auto at) {
                                  at[0] = x.reference.shape[0] - 1 - at[0];
                                  return x.reference.at(at);
                                }),
            x.bound};
  }

  ProgramVariable combined(const ProgramVariable& a, const ProgramVariable& b) {
    const Shape shape{std::max(a.reference.shape[0], b.reference.shape[0]),
                      std::max(a.reference.shape[1], b.reference.shape[1])};
    const auto both = [&](auto rule) {
      return Reference::generate(
          shape, [&](const auto& at) { return rule(a.reference.at(at), b.reference.at(at)); });
    };
    if (random_.one_in(2))
      return {a.fused - b.fused, a.unfused - b.unfused, both(std::minus{}), a.bound + b.bound};
    const auto choice = [](const Array& x, const Array& y) { return where(x < y, x + 1, 2); };
    return {choice(a.fused, b.fused), choice(a.unfused, b.unfused),
            both([](double x, double y) { return x < y ? x + 1 : 2; }), a.bound + 2};
  }

  ProgramVariable reduced(const ProgramVariable& x) {
    using Items = const std::vector<double>&;
    const auto axes = pick<std::vector<int>>({{1}, {1}, {1}, {0}, {0, 1}});
    Shape shape = x.reference.shape;
    double length = 1;
    for (const int axis : axes) length *= static_cast<double>(std::exchange(shape[axis], 1));
    const auto by = [&](Array (*function)(const Array&, const ReduceOptions&), double (*summary)(Items),
                        double bound) {
      return ProgramVariable{function(x.fused, {axes, true}),
                             function(x.unfused, {axes, true}),
                             {shape, x.reference.reduced(axes, summary).items},
                             bound};
    };
    if (random_.one_in(3)) return by(sum, support::total, x.bound * length);
    if (random_.one_in(2))
      return by(
          max, [](Items items) { return std::ranges::max(items); }, x.bound);
    return by(
        argmin,
        [](Items items) { return static_cast<double>(std::ranges::min_element(items) - items.begin()); },
        length);
  }

  void write(ProgramVariable& target, const ProgramVariable& source) {
    if (source.reference.shape[1] > target.reference.shape[1]) return;
    const std::int64_t row = random_.between(0, target.reference.shape[0] - 1);
    target.fused.assign({row}, source.fused[-1]);
    target.unfused.assign({row}, source.unfused[-1]);
    target.reference = Reference::generate(target.reference.shape, [&](const auto& at) {
      return at[0] == row ? source.reference.at({source.reference.shape[0] - 1, at[1]})
                          : target.reference.at(at);
    });
    target.bound = std::max(target.bound, source.bound);
  }

  support::Random random_;
  Shape shape_;
  ContextOptions options_;
  Context fused_;
  Context unfused_;
  std::vector<ProgramVariable> variables_;
};

}  // namespace

TEST_CASE("random programs agree with fusion, without it and on the host") {
  for (const unsigned seed : support::seeds(6)) {
    CAPTURE(seed);
    RandomProgram(seed).run();
  }
}
