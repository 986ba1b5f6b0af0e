#pragma once

#include <tilecl/create.hpp>

#include "host/core/convert.hpp"

namespace tilecl::detail {

/// The items as a line of that type. They are cast on the host, so the devices need not have their own type.
template <Element T>
Array uploaded(const Context& context, const std::vector<T>& items, DType dtype) {
  std::vector<std::byte> bytes(items.size() * size_of(dtype));
  convert(std::as_bytes(std::span(items)).data(), dtype_of<T>(), bytes.data(), dtype, items.size());
  return array(context, dtype, bytes, {std::ssize(items)});
}

}  // namespace tilecl::detail
