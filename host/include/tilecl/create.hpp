#pragma once

#include <optional>
#include <ranges>
#include <span>
#include <tilecl/array.hpp>

// Without a `dtype`, the type is NumPy's default; on a device without fp64, float32 stands in for float64.
namespace tilecl {

/// Copies items that lie in C order.
TILECL_API Array array(const Context& context, DType dtype, std::span<const std::byte> items,
                       const Shape& shape);

template <std::ranges::contiguous_range Items>
Array array(const Context& context, const Items& items, const Shape& shape) {
  return array(context, dtype_of<std::ranges::range_value_t<Items>>(), std::as_bytes(std::span(items)),
               shape);
}

template <std::ranges::contiguous_range Items>
Array array(const Context& context, const Items& items) {
  return array(context, items, {static_cast<std::int64_t>(std::size(items))});
}

// These take no memory until they are evaluated.
TILECL_API Array full(const Context& context, const Shape& shape, const Operand& value,
                      std::optional<DType> dtype = {});
TILECL_API Array zeros(const Context& context, const Shape& shape, std::optional<DType> dtype = {});
TILECL_API Array ones(const Context& context, const Shape& shape, std::optional<DType> dtype = {});
TILECL_API Array zeros_like(const Array& x, std::optional<DType> dtype = {});

TILECL_API Array arange(const Context& context, Number stop, std::optional<DType> dtype = {});
TILECL_API Array arange(const Context& context, Number start, Number stop, Number step = 1,
                        std::optional<DType> dtype = {});

struct LinspaceOptions {
  bool endpoint = true;
  std::optional<DType> dtype{};
};
TILECL_API Array linspace(const Context& context, double start, double stop, std::int64_t count,
                          const LinspaceOptions& options = {});

struct EyeOptions {
  std::optional<std::int64_t> columns{};
  std::int64_t diagonal = 0;  ///< Positive ones lie above the main diagonal.
  std::optional<DType> dtype{};
};
TILECL_API Array eye(const Context& context, std::int64_t rows, const EyeOptions& options = {});

}  // namespace tilecl
