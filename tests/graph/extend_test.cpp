#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

// Padded and rolled arrays as ways of loading.
using namespace tilecl;
using support::Reference;

namespace {

/// The stored index that NumPy's pad shows at this one, by stepping back and forth; -1 for the constant.
std::int64_t shown_index(std::int64_t index, std::int64_t extent, PadMode mode) {
  while (index < 0 || index >= extent) {
    const bool is_before = index < 0;
    if (mode == PadMode::constant) return -1;
    if (mode == PadMode::edge || extent == 1) return is_before ? 0 : extent - 1;
    const std::int64_t mirror = mode == PadMode::symmetric ? 1 : 0;
    index = mode == PadMode::wrap ? index + (is_before ? extent : -extent)
            : is_before           ? -index - mirror
                                  : 2 * (extent - 1) + mirror - index;
  }
  return index;
}

Reference padded_on_host(const Reference& x, const std::vector<PadWidth>& widths, PadMode mode) {
  Shape shape = x.shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    shape[axis] += widths[axis].before + widths[axis].after;
  return Reference::generate(shape, [&](Reference::Position at) {
    for (std::size_t axis = 0; axis < at.size(); ++axis) {
      at[axis] = shown_index(at[axis] - widths[axis].before, x.shape[axis], mode);
      if (at[axis] < 0) return 7.0;
    }
    return x.at(at);
  });
}

Reference rolled_on_host(const Reference& x, const Shape& shifts) {
  return Reference::generate(x.shape, [&](Reference::Position at) {
    for (std::size_t axis = 0; axis < at.size(); ++axis)
      at[axis] = shown_index(at[axis] - shifts[axis], x.shape[axis], PadMode::wrap);
    return x.at(at);
  });
}

/// Reads the array through several kinds of kernel and view.
void check_uses(const std::function<Array()>& make, const Reference& expected) {
  support::check_items(make(), expected);
  support::check_items(sum(make() * 1, {.axis = 0}), expected.reduced({0}, support::total));
  Reference flat{{std::ssize(expected.items) - 1}, {expected.items.rbegin() + 1, expected.items.rend()}};
  support::check_items(reshape(make(), {-1})[Slice{-2, std::nullopt, -1}], flat);
}

}  // namespace

TEST_CASE("padded arrays agree with the host, whatever the border and its width") {
  for (const unsigned seed : support::seeds(4)) {
    CAPTURE(seed);
    support::Random random(seed);
    const std::vector<Context> contexts = support::every_context();
    const Context& context = contexts[random.between(0, 3)];
    const Reference x =
        support::small_numbers({random.between(1, 5), 16 * random.between(1, 2) + random.between(0, 1)});
    const auto mode = static_cast<PadMode>(seed % 5);
    const std::int64_t side = std::array{0, 1, 16}.at(random.between(0, 2));
    const std::vector<PadWidth> widths{{random.between(0, 3), random.between(1, 3)}, {side, side}};
    check_uses(
        [&] {
          return pad(x.on(context, DType::float32), widths, {mode, 7});
        },
        padded_on_host(x, widths, mode));
  }
}

TEST_CASE("rolls of a large array share one copy, which no write changes") {
  Reference x = support::small_numbers({130, 140});
  Array stored = x.on(support::context("alloc=32KiB,memory=1MiB"), DType::float32);
  Array written = roll(stored, {1}, 0);
  written.assign({3}, 99);
  support::check_items(roll(stored, {1, -4}, {0, 1}), rolled_on_host(x, {1, -4}));
  const Array kept = roll(stored, {-1}, 1);
  const Reference kept_items = rolled_on_host(x, {0, -1});
  stored.assign({0, 0}, x.items[0] = 77);
  support::check_items(roll(stored, {2}, 0), rolled_on_host(x, {2, 0}));
  support::check_items(kept, kept_items);
}

TEST_CASE("rolled arrays agree with the host, also of views and of rolls") {
  const Reference x = support::small_numbers({3, 4, 32});
  for (const Context& context : support::every_context()) {
    const Array stored = x.on(context, DType::int16);
    check_uses([&] { return roll(stored, {-5}, 1); }, rolled_on_host(x, {0, -5, 0}));
    check_uses([&] { return roll(roll(stored, {1, 33}, {0, 2}), {2}, 2); }, rolled_on_host(x, {1, 0, 35}));
    support::check_items(roll(stored[Slice{.step = -1}], {1}, 0)[Slice{.step = -1}],
                         rolled_on_host(x, {-1, 0, 0}));
    support::check_items(transpose(roll(transpose(stored + 0), {3}, 0)), rolled_on_host(x, {0, 0, 3}));
    CHECK(roll(stored, {1}, 0)[array(context, std::vector{0})].to_vector<double>() ==
          std::vector(x.items.end() - 128, x.items.end()));
  }
}

TEST_CASE("columns are rolled, padded and concatenated, although a pack crosses their rows") {
  const Reference x = support::small_numbers({2, 20000, 1});
  const Reference twice = Reference::generate({4, 20000, 1}, [&](const auto& at) {
    return x.at({at[0] % 2, at[1], 0});
  });
  for (const char* tuning : {"cpu", "gpu"}) {
    const Array stored = x.on(support::context({}, tuning), DType::float32);
    const std::vector<PadWidth> widths{{1, 1}, {0, 0}, {0, 0}};
    check_uses([&] { return roll(stored, {16}, 1); }, rolled_on_host(x, {0, 16, 0}));
    check_uses(
        [&] {
          return pad(stored, widths, {PadMode::constant, 7});
        },
        padded_on_host(x, widths, PadMode::constant));
    support::check_items(concatenate({stored, stored}), twice);
  }
}

TEST_CASE("a stencil of rolls is one launch, and keeps the items of its call") {
  const Context& context = support::context();
  const Reference items = support::small_numbers({40, 64});
  Array x = items.on(context, DType::float32);
  const std::uint64_t launches = context.statistics().launches;
  const Array sums =
      (roll(x, {1}, 0) + roll(x, {-1}, 1) + pad(x, {{1, 1}}, {PadMode::wrap})[{Slice{2}, Slice{1, -1}}])
          .eval();
  CHECK(context.statistics().launches == launches + 1);
  const std::array parts{rolled_on_host(items, {1, 0}), rolled_on_host(items, {0, -1}),
                         rolled_on_host(items, {-1, 0})};
  support::check_items(sums, Reference::generate(items.shape, [&](const auto& at) {
                         return parts[0].at(at) + parts[1].at(at) + parts[2].at(at);
                       }));

  const Array before = roll(x, {1}, 0);
  x.assign({Ellipsis{}}, roll(x, {-1}, 1));
  support::check_items(before, parts[0]);
  support::check_items(x, parts[1]);
}
