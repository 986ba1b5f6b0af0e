#pragma once

#include <span>

#include "host/core/function.hpp"

namespace tilecl::detail {

std::span<const Function> elementwise_functions();
/// The name has to exist.
const Function& elementwise_function(std::string_view name);

}  // namespace tilecl::detail
