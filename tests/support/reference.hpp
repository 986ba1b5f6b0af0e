#pragma once

#include <functional>
#include <tilecl/tilecl.hpp>
#include <vector>

namespace support {

/// An array on the host, computed item by item with nothing of tilecl's.
struct Reference {
  using Position = std::vector<std::int64_t>;

  tilecl::Shape shape;
  std::vector<double> items;

  static Reference generate(const tilecl::Shape& shape, const std::function<double(const Position&)>& item);
  /// Broadcasts, as NumPy does.
  double at(const Position& position) const;
  /// `summary` gets each output's items in C order.
  Reference reduced(const std::vector<int>& axes,
                    const std::function<double(const std::vector<double>&)>& summary) const;

  tilecl::Array on(const tilecl::Context& context, tilecl::DType dtype) const;
};

/// Whole numbers from -9 to 9, whose sums and products are exact.
Reference small_numbers(const tilecl::Shape& shape, unsigned seed = 3);

double total(const std::vector<double>& items);

/// Compares the shape and every item. NaN equals NaN.
void check_items(const tilecl::Array& actual, const Reference& expected, double tolerance = 0);

}  // namespace support
