#include "host/core/function.hpp"

#include "host/core/refuse.hpp"

namespace tilecl::detail {

std::string_view KernelText::of(Kind kind) const {
  return std::array{boolean, integer, real, complex}.at(static_cast<std::size_t>(kind));
}

void refuse_type(const Function& function, DType dtype) {
  const bool wants_integers = function.text.real.empty();
  refuse(ErrorCause::type, "'{}' does not take {}; {}", function.label(), name_of(dtype),
         wants_integers            ? "it needs integers or bools, and comparisons next to it need parentheses"
         : dtype == DType::boolean ? "use ^ or ~, or cast to an integer type"
                                   : "take real(), imag() or abs() first");
}

}  // namespace tilecl::detail
