#pragma once

#include "host/codegen/expression.hpp"

// The OpenCL C of casts and calls. The result of instruction n is in the variable vn.
namespace tilecl::detail {

/// It has yet to be put in the parentheses of a cast to the new type.
std::string cast_text(std::string value, DType from, DType to);

/// The same for an instruction that is a cast or a call.
std::string operation_text(const Expression& expression, const Instruction& instruction);

}  // namespace tilecl::detail
