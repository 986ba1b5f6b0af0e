#include <algorithm>
#include <numeric>
#include <set>

#include "host/core/refuse.hpp"
#include "host/core/region.hpp"
#include "host/core/shape.hpp"
#include "host/core/tiling.hpp"
#include "host/graph/node.hpp"
#include "runtime/program/kernel.hpp"
#include "tests/support/recorded.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using namespace tilecl::detail;
using support::Random;
using support::Reference;

namespace {

std::vector<double> addresses(const Layout& layout, const Shape& shape) {
  return Reference::generate(shape,
                             [&](const Reference::Position& position) {
                               return static_cast<double>(std::inner_product(
                                   position.begin(), position.end(), layout.strides.begin(), layout.offset));
                             })
      .items;
}

Shape random_shape(Random& random) {
  Shape shape(random.between(1, 4));
  for (std::int64_t& extent : shape) extent = random.between(1, 7);
  return shape;
}

/// Dense, or with any strides at all: negative, zero and overlapping.
Layout random_layout(Random& random, const Shape& shape) {
  Layout layout = dense_layout(shape);
  layout.offset = 5000 + random.between(0, 99);
  for (std::int64_t& stride : layout.strides)
    stride = random.one_in(2) ? stride : random.between(-40, 40) / random.between(1, 9);
  return layout;
}

}  // namespace

TEST_CASE("collapsing and reshaping keep every address") {
  Random random(1);
  int views = 0;
  for (int round = 0; round < 2000; ++round) {
    const Shape shape = random_shape(random);
    const Layout layout = random_layout(random, shape);
    std::vector<std::size_t> order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    const Domain domain = collapse({shape, {layout}, std::vector<bool>(shape.size())}, order);
    REQUIRE(addresses(domain.layouts[0], domain.extents) == addresses(layout, shape));

    Shape other = shape;
    std::ranges::shuffle(other, random.engine());
    REQUIRE(reshaped(dense_layout(shape), shape, other).has_value());
    if (const auto moved = reshaped(layout, shape, other)) {
      REQUIRE(addresses(*moved, other) == addresses(layout, shape));
      ++views;
    }
  }
  CHECK(views > 500);
}

TEST_CASE("a packed copy, put together from its pieces, holds what the box reads") {
  Random random(2);
  for (int round = 0; round < 2000; ++round) {
    const Shape shape = random_shape(random);
    const Layout layout = random_layout(random, shape);
    const Box box{random.one_in(2) ? Shape(shape.size()) : Shape(shape.size(), 1), shape};
    const Packing packing = pack(layout, box);
    REQUIRE(packing.region.size() <= footprint(layout, box));

    const std::int64_t chunk_items = random.between(1, 64);
    std::vector<double> copy;
    for (const Piece& piece : split_at_chunks(packing.region, chunk_items)) {
      REQUIRE(piece.packed == std::ssize(copy));
      REQUIRE(piece.region.address(piece.region.size() - 1) < chunk_items);
      for (std::int64_t at = 0; at < piece.region.size(); ++at)
        copy.push_back(static_cast<double>(piece.chunk * chunk_items + piece.region.address(at)));
    }
    std::vector<double> found = addresses(packing.layout, shape);
    for (double& address : found) address = copy.at(static_cast<std::size_t>(address));
    REQUIRE(found == addresses(moved_to(layout, box), shape));
  }
}

TEST_CASE("tiles cover the space once, in C order, within the budget") {
  Random random(3);
  for (int round = 0; round < 1000; ++round) {
    const Shape shape = random_shape(random);
    const Layout layout = random_layout(random, shape);
    const Layout flat = dense_layout(shape);
    const Tiler tiler{
        {{&layout, 4, 32}, {&flat, 8, 16}}, {128, 200, random.between(2, 50)}, shape.size() - 1, 2};
    std::int64_t done = 0;
    tiler.walk({Shape(shape.size()), shape}, std::vector(shape.size(), Cut::split), [&](const Box& box) {
      REQUIRE(span_of(flat, box).low == done);
      done += count_items(box.extents);
      REQUIRE(span_of(flat, box).high == done - 1);
      REQUIRE(box.first.back() % 2 == 0);
      REQUIRE(count_items(box.extents) <= tiler.budget.items);
      REQUIRE(4 * footprint(layout, box) + 8 * footprint(flat, box) <= 200);
    });
    REQUIRE(done == count_items(shape));
  }
}

TEST_CASE("a contiguous line of 2^33 items is cut at its chunks and nowhere else") {
  constexpr std::int64_t chunk = std::int64_t{1} << 30;
  const Layout layout{5, {1}};
  std::vector<std::int64_t> ends;
  Tiler{{{&layout, 4, chunk}}, {4 * chunk, 16 * chunk, chunk}}.walk(
      {{0}, {8 * chunk}}, {Cut::split},
      [&](const Box& box) { ends.push_back((span_of(layout, box).high + 1) % chunk); });
  CHECK(ends == std::vector<std::int64_t>{0, 0, 0, 0, 0, 0, 0, 0, 5});
}

TEST_CASE("no tile reaches further into an operand than 32 bits index, on any recorded device") {
  constexpr std::int64_t row = std::int64_t{1} << 28;
  for (const runtime::Description& device : support::recorded_devices()) {
    CAPTURE(device.name);
    const TileBudget budget = tile_budget_for(device.limits.alloc, device.limits.memory);
    CHECK(budget.buffer_bytes <= device.limits.alloc);
    for (const std::int64_t rows : {2, 9, 16}) {
      // An unrolled reduction reads all the rows for each item of its result.
      Layout unrolled = dense_layout({row});
      unrolled.taps = {{rows, row}};
      const Tiler tiler{{{&unrolled, 1, std::min(budget.buffer_bytes, most_tile_items)}}, budget};
      std::int64_t done = 0;
      tiler.walk({{0}, {row}}, {Cut::split}, [&](const Box& box) {
        CHECK(pack(unrolled, box).region.size() <= INT32_MAX);
        done += box.extents[0];
      });
      CHECK(done == row);
    }
  }
}

TEST_CASE("a built-in kernel refuses arguments of the wrong number or type") {
  const support::Folder cache;
  const support::Variable empty_cache("TILECL_CACHE_DIR", cache.path());
  const Context context;
  runtime::Device& device = *engine_of(context)->devices().front();
  runtime::Kernel& kernel = device.kernel("store", [] {
    return runtime::KernelSource{
        "kernel void store(uint first_group, global long* to, long value) { *to = value; }", "store"};
  });
  const runtime::Buffer to = device.allocate(8);
  const auto check_refused = [&](const runtime::Arguments& arguments, const std::string& words) {
    support::check_error([&] { guarded([&] {
                                 device.launch(kernel, {1, 1}, arguments);
                               }); }, {words},
                         ErrorKind::machine);
  };
  device.launch(kernel, {1, 1}, {to, runtime::Long(7)});
  CHECK(device.read_later(to, 8)->bytes()[0] == std::byte{7});
  check_refused({to}, "takes 2 arguments");
  check_refused({to, runtime::Double(7)}, "argument 2");
  check_refused({runtime::Long(7), to}, "argument 1");
}

TEST_CASE("an integer that does not fit a kernel's parameter is an error") {
  runtime::Arguments arguments;
  arguments.add(runtime::Uint(std::int64_t{UINT32_MAX}));
  CHECK(arguments.items().size() == 1);
  for (const std::int64_t value : {std::int64_t{UINT32_MAX} + 1, std::int64_t{-1}}) {
    support::check_error([&] { guarded([&] { arguments.add(runtime::Uint(value)); }); },
                         {std::to_string(value), "does not fit"}, ErrorKind::machine);
  }
}
