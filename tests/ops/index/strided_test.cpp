#include <numeric>

#include "tests/support/support.hpp"

using namespace tilecl;

namespace {

/// In the C order of the view.
std::vector<std::int64_t> positions_of(const Strided& items) {
  std::vector<std::int64_t> positions{items.offset};
  for (std::size_t axis = 0; axis < items.shape.size(); ++axis) {
    std::vector<std::int64_t> further;
    for (const std::int64_t start : positions) {
      for (std::int64_t step = 0; step < items.shape[axis]; ++step)
        further.push_back(start + step * items.strides[axis]);
    }
    positions = further;
  }
  return positions;
}

}  // namespace

TEST_CASE("strided items are read and written, across chunks and in any order of the axes") {
  for (const Context& on : {support::context(), support::context(support::tiny_limits)}) {
    for (const Strided& items :
         {Strided{{7, 9}, {3, -100}, 900}, Strided{{19, 50}, {50, 1}, 25}, Strided{{}, {}, 999}}) {
      Array x = reshape(arange(on, 1000), {20, 50});
      const Array earlier = as_strided(x, items);
      assign_strided(x, items, -earlier);
      std::vector<std::int64_t> expected(1000);
      std::iota(expected.begin(), expected.end(), 0);
      for (const std::int64_t position : positions_of(items)) expected[position] = -position;
      CHECK(earlier.to_vector<std::int64_t>() == positions_of(items));
      CHECK(x.to_vector<std::int64_t>() == expected);
    }
  }
}

TEST_CASE("strides must stay within the array, and those of a write must not repeat an item") {
  Array x = arange(support::context(), 6);
  CHECK(as_strided(x, {{2, 2}, {1, 1}}).to_vector<int>() == std::vector{0, 1, 1, 2});
  support::check_error([&] { assign_strided(x, {{2, 2}, {1, 1}}, 0); }, {"may repeat"});
  support::check_error([&] { as_strided(x, {{3}, {-1}, 1}); }, {"leaves an array of 6"});
  support::check_error([&] { as_strided(x, {{3}, {INT64_MAX}}); }, {"leaves an array of 6"});
  support::check_error([&] { as_strided(x, {{3}, {}}); }, {"0 strides"});
}
