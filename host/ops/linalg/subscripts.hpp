#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tilecl::detail {

/// A label for each axis of einsum's operands and of its result. The axes of `...` have labels that are no
/// letters.
struct Subscripts {
  std::vector<std::string> operands;
  std::string result;
};

/// `ndims` counts the axes of each operand.
Subscripts parse_subscripts(std::string_view text, const std::vector<std::size_t>& ndims);

}  // namespace tilecl::detail
