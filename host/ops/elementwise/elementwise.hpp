#pragma once

#include <span>
#include <string_view>
#include <tilecl/array.hpp>

#include "host/core/function.hpp"

namespace tilecl::detail {

/// Gives a plain number if all the operands are plain, and otherwise an array.
Operand compute(const Function& function, std::span<const Operand> operands);
Operand compute(std::string_view name, std::initializer_list<Operand> operands);
/// As compute(), for the C++ interface: one operand has to be an array.
Array call(std::string_view name, std::initializer_list<Operand> operands);

Operand rounded(const Operand& x, int decimals);
Operand clipped(const Operand& x, const std::optional<Operand>& low, const std::optional<Operand>& high);

}  // namespace tilecl::detail
