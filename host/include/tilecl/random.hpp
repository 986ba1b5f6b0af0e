#pragma once

#include <tilecl/array.hpp>

// Counter-based random numbers. They take no memory until they are evaluated, and are the same under any
// tiling.
namespace tilecl {

struct RandomOptions {
  std::uint64_t seed = 0;
  /// By default, the number of the context's earlier calls that left it out.
  std::optional<std::uint64_t> stream{};
  std::optional<DType> dtype{};
};

/// Philox4x32-10's words, as uint32.
TILECL_API Array random_bits(const Context& context, const Shape& shape, const RandomOptions& options = {});
/// In [0, 1); float32 by default.
TILECL_API Array uniform(const Context& context, const Shape& shape, const RandomOptions& options = {});
/// With mean 0 and deviation 1; float32 by default.
TILECL_API Array normal(const Context& context, const Shape& shape, const RandomOptions& options = {});
/// From low up to, but without, high; int64 by default.
TILECL_API Array integers(const Context& context, Number low, Number high, const Shape& shape,
                          const RandomOptions& options = {});

}  // namespace tilecl
