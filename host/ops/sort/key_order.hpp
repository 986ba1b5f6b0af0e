#pragma once

#include "host/codegen/generator.hpp"
#include "host/graph/node.hpp"

namespace tilecl::detail {

/// The order of one type's keys, for kernels/sort/order.cl and for the host.
class KeyOrder {
 public:
  /// Refuses complex numbers.
  KeyOrder(std::string_view function, DType dtype, bool descending);

  std::int64_t key_bytes() const { return item_bytes(dtype_); }
  std::int64_t ordered_bytes() const { return std::max<std::int64_t>(key_bytes(), 4); }
  bool is_real() const { return kind_of(dtype_) == Kind::real; }
  std::uint64_t ordered_bits(std::uint64_t raw) const;

  const std::string& preamble() const { return preamble_; }
  /// The kernels' argument `flip`.
  Arguments::Item flip() const;

  /// Runs one of the sorting kernels, over about that many keys.
  void launch(runtime::Device& device, KernelRecipe recipe, std::int64_t groups, std::int64_t group,
              std::int64_t keys, const Arguments& arguments) const;

 private:
  DType dtype_;
  std::uint64_t flip_ = 0;
  std::string preamble_;
};

/// The unsigned OpenCL type of that size.
std::string_view raw_type(std::int64_t bytes);

}  // namespace tilecl::detail
