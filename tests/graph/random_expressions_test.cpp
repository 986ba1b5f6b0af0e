#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/driver.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

// Seeded random expressions, views, shapes and limits. Items are small integers, so that answers are exact.
using namespace tilecl;
using support::Reference;

namespace {

struct Pair {
  Array array;
  Reference reference;
};

class Round {
 public:
  explicit Round(unsigned seed) : random_(seed), context_(options()) {}

  void run() {
    const Shape shape = random_shape();
    Pair value = expression(shape, 2);
    if (random_.one_in(3)) value = written(value);
    if (!random_.one_in(3)) value = reduced(value);
    if (random_.one_in(3) && value.array.ndim() > 0) value = reduced(value);
    support::check_items(random_.one_in(2) ? value.array.eval() : value.array, value.reference);
  }

 private:
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random_.between(0, std::ssize(choices) - 1)];
  }

  ContextOptions options() {
    driver_.has_own_memory = random_.one_in(2);
    const std::string memory =
        pick({"", "alloc=1KiB", "alloc=4KiB,memory=64KiB", "memory=16KiB", "memory=16KiB,host_memory=8KiB"});
    return {.device = pick({"", "all"}),
            .limits = memory + pick({"", ",group=1", ",group=5,launch_groups=3", ",group=33,local=1KiB"}),
            .tuning = pick({"cpu", "gpu", "gpu,fold_least_steps=1,side_queue=1"})};
  }

  Shape random_shape() {
    for (;;) {
      Shape shape(random_.between(1, 4));
      for (std::int64_t& extent : shape)
        extent = pick<std::int64_t>({1, 2, 3, 4, 8, 17, 20, 32, 65, 255, 256, 257, 1000, 2049});
      const std::int64_t items =
          std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
      if (items > 100 && items < 8000) return shape;
    }
  }

  Pair stored(const Shape& shape) {
    const Reference items = Reference::generate(shape, [&](const auto&) { return random_.between(-5, 5); });
    return {items.on(context_, pick({DType::float32, DType::float32, DType::int32, DType::int16})), items};
  }

  Pair transposed(const Shape& shape, int depth) {
    std::vector<int> axes(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::shuffle(axes, random_.engine());
    const auto before = [&](const Shape& after) {
      Shape result(after.size());
      for (std::size_t axis = 0; axis < axes.size(); ++axis) result[axes[axis]] = after[axis];
      return result;
    };
    const Pair source = expression(before(shape), depth);
    return {transpose(source.array, axes),
            Reference::generate(shape, [&](const auto& at) { return source.reference.at(before(at)); })};
  }

  Pair sliced(const Shape& shape, int depth) {
    const auto axis = static_cast<std::size_t>(random_.between(0, std::ssize(shape) - 1));
    const auto step = pick<std::int64_t>({1, 1, -1, 2, -3});
    const auto margin = pick<std::int64_t>({0, 1, 4});
    Shape larger = shape;
    larger[axis] = shape[axis] * std::abs(step) + margin;
    const std::int64_t start = step > 0 ? margin : larger[axis] - margin - 1;
    std::vector<Index> index(axis, Slice{});
    index.emplace_back(Slice{start, {}, step});
    const Pair source = expression(larger, depth);
    return {source.array[index], Reference::generate(shape, [&](auto at) {
              at[axis] = start + at[axis] * step;
              return source.reference.at(at);
            })};
  }

  Pair windows(const Shape& shape, int depth) {
    Shape shorter(shape.begin(), shape.end() - 1);
    shorter[0] += shape.back() - 1;
    const Pair source = expression(shorter, depth);
    return {sliding_window_view(source.array, {shape.back()}, 0), Reference::generate(shape, [&](auto at) {
              at[0] += at.back();
              at.pop_back();
              return source.reference.at(at);
            })};
  }

  Pair combined(const Shape& shape, int depth) {
    Shape smaller = shape;
    for (std::int64_t& extent : smaller) extent = random_.one_in(3) ? 1 : extent;
    const Pair a = expression(shape, depth);
    const Pair b = expression(smaller, depth);
    const auto both = [&](auto rule) {
      return Reference::generate(
          shape, [&](const auto& at) { return rule(a.reference.at(at), b.reference.at(at)); });
    };
    if (random_.one_in(3)) return {a.array * b.array, both(std::multiplies{})};
    if (random_.one_in(2)) return {a.array - b.array, both(std::minus{})};
    return {where(a.array > b.array, a.array, 2), both([](double x, double y) { return x > y ? x : 2; })};
  }

  Pair expression(const Shape& shape, int depth) {
    switch (depth == 0 ? 0 : random_.between(0, 6)) {
      case 0:
        return stored(shape);
      case 1:
        return transposed(shape, depth - 1);
      case 2:
        return sliced(shape, depth - 1);
      case 3:
        return shape.size() > 1 ? windows(shape, depth - 1) : stored(shape);
      case 4: {
        const Pair source = expression({shape.rbegin(), shape.rend()}, depth - 1);
        return {reshape(source.array, shape), {shape, source.reference.items}};
      }
      default:
        return combined(shape, depth - 1);
    }
  }

  Pair written(const Pair& target) {
    const Shape& shape = target.reference.shape;
    const auto axis = static_cast<std::size_t>(random_.between(0, std::ssize(shape) - 1));
    const std::int64_t step = random_.between(1, 3);
    Shape part = shape;
    part[axis] = (shape[axis] + step - 1) / step;
    std::vector<Index> index(axis, Slice{});
    index.emplace_back(Slice{.step = -step});
    const Pair source = expression(part, 1);
    Array result = target.array;
    result.assign(index, source.array);
    return {result, Reference::generate(shape, [&](const auto& at) {
              auto from = at;
              from[axis] = (shape[axis] - 1 - at[axis]) / step;
              return (shape[axis] - 1 - at[axis]) % step == 0 ? source.reference.at(from)
                                                              : target.reference.at(at);
            })};
  }

  Pair reduced(const Pair& x) {
    std::vector<int> axes;
    for (int axis = 0; axis < x.array.ndim(); ++axis) {
      if (random_.one_in(2) || (axes.empty() && axis + 1 == x.array.ndim())) axes.push_back(axis);
    }
    using Items = const std::vector<double>&;
    if (random_.one_in(2)) {
      return {sum(x.array, {axes}), x.reference.reduced(axes, [](Items items) {
                return std::accumulate(items.begin(), items.end(), 0.0);
              })};
    }
    if (random_.one_in(2))
      return {min(x.array, {axes}),
              x.reference.reduced(axes, [](Items items) { return std::ranges::min(items); })};
    return {argmax(x.array, {axes}), x.reference.reduced(axes, [](Items items) {
              return static_cast<double>(std::ranges::max_element(items) - items.begin());
            })};
  }

  support::Driver driver_;
  support::Random random_;
  Context context_;
};

}  // namespace

TEST_CASE("random expressions agree with a plain host reference") {
  for (const unsigned seed : support::seeds(1)) {
    CAPTURE(seed);
    Round(seed).run();
  }
}
