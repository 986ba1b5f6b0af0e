#include <algorithm>
#include <cmath>

#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

// Stencils, windows, all pairs and transposes, in the kernels that share their loads. Items are small
// integers, so that answers are exact.
using namespace tilecl;
using support::Reference;

namespace {

/// PoCL takes minutes to compile a GPU's full patches.
constexpr const char* small_patches =
    "gpu,patch_least_items=1,window_items=6,pair_items=16,serial_code=64,fold_group=32,column_group=64";

std::vector<Context> untiled_contexts() {
  return {support::context({}, "cpu"), support::context({}, small_patches)};
}

std::vector<Context> sharing_contexts() {
  std::vector<Context> contexts = untiled_contexts();
  contexts.push_back(support::context("alloc=64KiB,memory=1MiB", small_patches));
  return contexts;
}

Array floats_on(const Context& context, const Reference& items) { return items.on(context, DType::float32); }

std::uint64_t launches_of(const Array& x) {
  const std::uint64_t before = x.context().statistics().launches;
  x.eval();
  return x.context().statistics().launches - before;
}

/// Every window of the last two axes, along two further ones.
Reference windows_of(const Reference& x, std::int64_t height, std::int64_t width) {
  return Reference::generate({x.shape[0] - height + 1, x.shape[1] - width + 1, height, width},
                             [&](const auto& at) {
                               return x.at({at[0] + at[2], at[1] + at[3]});
                             });
}

Reference times(const Reference& x, const Reference& weights) {
  return Reference::generate(x.shape, [&](const auto& at) { return x.at(at) * weights.at(at); });
}

Reference squared_distances(const Reference& a, const Reference& b) {
  return Reference::generate({a.shape[0], b.shape[0]}, [&](const auto& at) {
    double total = 0;
    for (std::int64_t k = 0; k < a.shape[1]; ++k) total += std::pow(a.at({at[0], k}) - b.at({at[1], k}), 2);
    return total;
  });
}

Array squared_distances(const Array& a, const Array& b) {
  const Array gaps = a[{Slice{}, NewAxis{}}] - b;
  return sum(gaps * gaps, {.axis = 2});
}

double least_of(const std::vector<double>& items) { return std::ranges::min(items); }
double place_of_least(const std::vector<double>& items) {
  return static_cast<double>(std::ranges::min_element(items) - items.begin());
}

}  // namespace

TEST_CASE("a stencil of rolls in three dimensions agrees with the host") {
  const Reference u = support::small_numbers({7, 10, 37});
  const auto shifted = [&](Reference::Position at, std::size_t axis, std::int64_t shift) {
    at[axis] = (at[axis] + u.shape[axis] - shift) % u.shape[axis];
    return u.at(at);
  };
  const Reference expected = Reference::generate(u.shape, [&](const auto& at) {
    return u.at(at) + 2 * shifted(at, 0, 1) + 3 * shifted(at, 1, -2) + 5 * shifted(at, 2, 1) +
           7 * shifted(at, 2, 20);
  });
  for (const Context& context : sharing_contexts()) {
    const Array x = floats_on(context, u);
    support::check_items(
        x + 2 * roll(x, {1}, 0) + 3 * roll(x, {-2}, 1) + 5 * roll(x, {1}, 2) + 7 * roll(x, {20}, 2),
        expected);
  }
}

TEST_CASE("a stencil that replaces an interior keeps the frame, and moves the interior once") {
  const Reference u = support::small_numbers({301, 263});
  for (const std::int64_t right : {1, 3}) {
    const Reference expected = Reference::generate(u.shape, [&](const auto& at) {
      const bool is_inside = at[0] >= 1 && at[0] < 300 && at[1] >= 1 && at[1] < 263 - right;
      return is_inside ? u.at({at[0] - 1, at[1]}) + 2 * u.at({at[0] + 1, at[1] - 1}) : u.at(at);
    });
    for (const Context& context : sharing_contexts()) {
      Array x = floats_on(context, u);
      const Array before = x;
      const std::uint64_t bytes = context.statistics().kernel_bytes;
      x.assign({Slice{1, -1}, Slice{1, -right}},
               x[{Slice{0, -2}, Slice{1, -right}}] + 2 * x[{Slice{2}, Slice{0, -right - 1}}]);
      CHECK(context.statistics().kernel_bytes - bytes < 15 * u.items.size());
      support::check_items(x, expected);
      support::check_items(before, u);
    }
  }
}

TEST_CASE("windows of two dimensions agree with the host under several reducers") {
  const Reference x = support::small_numbers({83, 77});
  const Reference w = support::small_numbers({5, 7}, 4);
  const Reference windows = windows_of(x, 5, 7);
  const auto variance = [](const std::vector<double>& items) {
    double squares = 0;
    for (const double item : items) squares += std::pow(item - support::total(items) / 35, 2);
    return squares / 35;
  };
  for (const Context& context : sharing_contexts()) {
    const Array view = sliding_window_view(floats_on(context, x), {5, 7});
    support::check_items(sum(view * floats_on(context, w), {.axis = {2, 3}}),
                         times(windows, w).reduced({2, 3}, support::total));
    support::check_items(min(view, {.axis = {2, 3}}), windows.reduced({2, 3}, least_of));
    support::check_items(var(view, {.axis = {2, 3}}), windows.reduced({2, 3}, variance), 1e-5);
  }
}

TEST_CASE("filters along rows and down columns agree with the host") {
  for (const auto& [shape, window] : {std::pair(Shape{3, 2500}, Shape{1, 150}), {{1200, 5}, {30, 1}}}) {
    const Reference x = support::small_numbers(shape);
    const Reference w = support::small_numbers(window, 4);
    const Reference products = times(windows_of(x, window[0], window[1]), w);
    for (const Context& context : sharing_contexts()) {
      const Array items = sliding_window_view(floats_on(context, x), window) * floats_on(context, w);
      support::check_items(sum(items, {.axis = {2, 3}}), products.reduced({2, 3}, support::total));
      support::check_items(argmin(reshape(items, {items.shape()[0], items.shape()[1], -1}), {.axis = 2}),
                           products.reduced({2, 3}, place_of_least));
    }
  }
}

TEST_CASE("a padded window and the work on its result are one launch") {
  const Reference x = support::small_numbers({70, 70});
  const Reference padded = Reference::generate({74, 74}, [&](const auto& at) {
    return x.at({std::clamp<std::int64_t>(at[0] - 2, 0, 69), std::clamp<std::int64_t>(at[1] - 2, 0, 69)});
  });
  for (const Context& context : untiled_contexts()) {
    const Array image = floats_on(context, x);
    const Array result =
        image * sum(sliding_window_view(pad(image, {{2, 2}}, {PadMode::edge}), {5, 5}), {.axis = {2, 3}});
    CHECK(launches_of(result) == 1);
    support::check_items(result, times(windows_of(padded, 5, 5).reduced({2, 3}, support::total), x));
  }
}

TEST_CASE("distances between all pairs, and the least of them, agree with the host") {
  for (const auto& [others, length] : {std::pair(132, 21), {101, 3}}) {
    const Reference a = support::small_numbers({75, length});
    const Reference b = support::small_numbers({others, length}, 4);
    const Reference distances = squared_distances(a, b);
    for (const Context& context : sharing_contexts()) {
      const auto computed = [&] { return squared_distances(floats_on(context, a), floats_on(context, b)); };
      support::check_items(computed(), distances);
      const Array nearest = argmin(computed(), {.axis = 1});
      support::check_items(nearest, distances.reduced({1}, place_of_least));
      const Array totals = sum(computed(), {.axis = 0});
      support::check_items(totals, distances.reduced({0}, support::total));
    }
  }
}

TEST_CASE("a nested reduction stores nothing in between, and has the bits of one that does") {
  for (const Context& context : untiled_contexts()) {
    const Array a = reshape(array(context, support::Random(1).floats(300 * 20)), {300, 20});
    const Array b = reshape(array(context, support::Random(2).floats(400 * 20)), {400, 20});
    const std::uint64_t bytes = context.statistics().kernel_bytes;
    const Array nested = sum(sqrt(squared_distances(a, b)), {.axis = 1});
    const std::vector<float> fused = nested.to_vector<float>();
    CHECK(context.statistics().kernel_bytes - bytes < 300 * 400 * 4);
    CHECK(sum(sqrt(squared_distances(a + 0, b).eval()), {.axis = 1}).to_vector<float>() == fused);
  }
}

TEST_CASE("a nested reduction is stored when a second reader comes") {
  const Context& context = support::context();
  const Reference points = support::small_numbers({100, 20});
  const Array roots = sqrt(squared_distances(floats_on(context, points), floats_on(context, points)));
  CHECK(sum(min(roots, {.axis = 1})).item<double>() == 0);
  CHECK(max(max(roots, {.axis = 1})).item<double>() ==
        doctest::Approx(std::sqrt(std::ranges::max(squared_distances(points, points).items))));
  // Running it again would also pack a list.
  CHECK(launches_of(sum(roots, {.axis = 1})) == 1);
}

TEST_CASE("forces between all pairs agree with the host") {
  const Reference p = support::small_numbers({211, 3});
  const Reference distances = squared_distances(p, p);
  const Reference pulls = Reference::generate({211, 211, 3}, [&](const auto& at) {
    return (p.at({at[1], at[2]}) - p.at({at[0], at[2]})) * distances.at({at[0], at[1]});
  });
  for (const Context& context : sharing_contexts()) {
    const Array x = floats_on(context, p);
    const Array gaps = x - x[{Slice{}, NewAxis{}}];
    support::check_items(sum(gaps * sum(gaps * gaps, {.axis = 2, .keepdims = true}), {.axis = 1}),
                         pulls.reduced({1}, support::total));
  }
}

TEST_CASE("arrays meet transposed ones in maps and in reductions") {
  for (const std::int64_t columns : {270, 291}) {
    const Reference a = support::small_numbers({270, columns});
    const Reference b = columns == 270 ? a : support::small_numbers({columns, 270}, 4);
    const Reference mixed = Reference::generate(a.shape, [&](const auto& at) {
      return a.at(at) + 2 * b.at({at[1], at[0]});
    });
    for (const Context& context : sharing_contexts()) {
      const Array x = floats_on(context, a);
      const Array y = transpose(columns == 270 ? x : floats_on(context, b));
      support::check_items((x + 2 * y).eval(), mixed);
      support::check_items(sum(x + 2 * y), mixed.reduced({0, 1}, support::total));
      support::check_items(argmin(x + 2 * y, {.axis = 1}), mixed.reduced({1}, place_of_least));
    }
  }
}

TEST_CASE("stored arrays are concatenated as they are loaded") {
  const Reference a = support::small_numbers({300, 200});
  const Reference b = support::small_numbers({300, 33}, 4);
  const Context& context = support::context();
  const std::vector parts{floats_on(context, a), floats_on(context, b),
                          floats_on(context, b)[Slice{.step = -1}]};
  const std::uint64_t launches = context.statistics().launches;
  const Array doubled = (concatenate(parts, 1) * 2).eval();
  CHECK(context.statistics().launches == launches + 1);
  support::check_items(doubled, Reference::generate({300, 266}, [&](const auto& at) {
                         return 2 * (at[1] < 200   ? a.at(at)
                                     : at[1] < 233 ? b.at({at[0], at[1] - 200})
                                                   : b.at({299 - at[0], at[1] - 233}));
                       }));
}
