#pragma once

#include "host/ops/linalg/matrix.hpp"

namespace tilecl::detail {

/// Tests products that have to be exact. Those of halves give float32.
class ProductCheck {
 public:
  ProductCheck(runtime::Device& device, DType dtype);

  /// Of the largest matrix, within the device's limits; 0 if those leave no room.
  std::int64_t side() const { return side_; }
  /// With small whole numbers.
  bool accepts(const std::function<void(const Product&)>& multiply) const;
  /// With a multiple of the identity, and real items that have all their digits and reach the least
  /// exponents.
  bool keeps_items(const std::function<void(const Product&)>& multiply) const;

 private:
  runtime::Device& device_;
  DType dtype_;
  std::int64_t side_;
};

}  // namespace tilecl::detail
