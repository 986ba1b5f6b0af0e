#pragma once

#include <span>
#include <tilecl/number.hpp>

#include "host/core/function.hpp"

namespace tilecl::detail {

/// Applies a function to plain numbers, on the host. An integer result beyond 64 bits is an error.
Number compute_plain(const Function& function, std::span<const Number> operands);

}  // namespace tilecl::detail
