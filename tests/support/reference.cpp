#include "tests/support/reference.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/support.hpp"

namespace support {

Reference Reference::generate(const tilecl::Shape& shape,
                              const std::function<double(const Position&)>& item) {
  Reference result{shape, {}};
  if (std::ranges::count(shape, 0) > 0) return result;
  for (Position position(shape.size());;) {
    result.items.push_back(item(position));
    std::size_t axis = shape.size();
    while (axis > 0 && ++position[axis - 1] == shape[axis - 1]) position[--axis] = 0;
    if (axis == 0) return result;
  }
}

double Reference::at(const Position& position) const {
  std::int64_t flat = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    flat = flat * shape[axis] + (shape[axis] == 1 ? 0 : position[position.size() - shape.size() + axis]);
  }
  return items.at(flat);
}

Reference Reference::reduced(const std::vector<int>& axes,
                             const std::function<double(const std::vector<double>&)>& summary) const {
  tilecl::Shape outer = shape;
  tilecl::Shape inner(shape.size(), 1);
  for (const int axis : axes) std::swap(outer[axis], inner[axis]);
  Reference result = generate(outer, [&](const Position& output) {
    return summary(generate(inner, [&](Position position) {
                     for (std::size_t axis = 0; axis < shape.size(); ++axis) position[axis] += output[axis];
                     return at(position);
                   }).items);
  });
  result.shape.clear();
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (std::ranges::count(axes, axis) == 0) result.shape.push_back(shape[axis]);
  }
  return result;
}

tilecl::Array Reference::on(const tilecl::Context& context, tilecl::DType dtype) const {
  const auto as = [&]<class T>(T /*zero*/) {
    return tilecl::array(context, std::vector<T>(items.begin(), items.end()), shape);
  };
  if (dtype == tilecl::DType::float32) return as(float{});
  if (dtype == tilecl::DType::int16) return as(std::int16_t{});
  if (dtype == tilecl::DType::int32) return as(std::int32_t{});
  if (dtype == tilecl::DType::int64) return as(std::int64_t{});
  return astype(has_fp64() ? as(double{}) : as(float{}), dtype).eval();
}

Reference small_numbers(const tilecl::Shape& shape, unsigned seed) {
  Random random(seed);
  return Reference::generate(shape, [&](const auto&) { return random.between(-9, 9); });
}

double total(const std::vector<double>& items) { return std::accumulate(items.begin(), items.end(), 0.0); }

void check_items(const tilecl::Array& actual, const Reference& expected, double tolerance) {
  REQUIRE(actual.shape() == expected.shape);
  const std::vector<double> items = actual.to_vector<double>();
  const auto [got, wanted] = std::ranges::mismatch(items, expected.items, [&](double a, double b) {
    return a == b || (std::isnan(a) && std::isnan(b)) ||
           (std::isfinite(b) && std::abs(a - b) <= tolerance * (1 + std::abs(b)));
  });
  if (got == items.end()) return;
  FAIL_CHECK("item ", got - items.begin(), " of ", items.size(), " is ", *got, ", not ", *wanted);
}

}  // namespace support
