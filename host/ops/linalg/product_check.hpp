#pragma once

#include "host/ops/linalg/matrix.hpp"

namespace tilecl::detail {

/// Tests a library's products on small whole numbers, for which they have to be exact.
class ProductCheck {
 public:
  ProductCheck(runtime::Device& device, DType dtype);

  /// Of the largest matrix, within the device's limits; 0 if those leave no room.
  std::int64_t side() const { return side_; }
  bool accepts(const std::function<void(const Product&)>& multiply) const;

 private:
  runtime::Device& device_;
  DType dtype_;
  std::int64_t side_;
};

}  // namespace tilecl::detail
