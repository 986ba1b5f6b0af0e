#pragma once

#include <optional>

#include "host/codegen/parameters.hpp"
#include "runtime/device.hpp"

namespace tilecl::detail {

/// The kernel that stores an expression, for one domain on one device.
class MapKernel {
 public:
  /// The domain's last layouts are the targets', one for each output.
  MapKernel(runtime::Device& device, const Expression& expression, const Domain& domain);

  const KernelForm& form() const { return form_; }
  /// `bindings` holds the inputs and then the targets.
  void launch(const Shape& extents, std::span<const Binding> bindings, bool on_side_queue = false) const;

 private:
  runtime::Device& device_;
  const Expression& expression_;
  KernelForm form_;
  std::int64_t group_ = 1;
  std::int64_t unroll_ = 1;
  std::int64_t side_ = 0;       ///< Of the squares, if it transposes.
  std::uint32_t straight_ = 0;  ///< A bit for each input that then lies as the target does.
  bool mirrors_ = false;
};

/// The axis along which an input of at least that size is contiguous, if it jumps along the last axis.
std::optional<std::size_t> transposed_axis(const Expression& expression, const Domain& domain,
                                           std::int64_t least_bytes);

}  // namespace tilecl::detail
