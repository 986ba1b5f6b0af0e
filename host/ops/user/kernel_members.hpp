#pragma once

#include <set>

#include "host/ops/user/kernel_arguments.hpp"

namespace tilecl::detail {

/// The scalar types within a parameter's struct or typedef. Integers count as signed.
class MemberTypes {
 public:
  /// A notice if the kernel would read the array's items as others, or nothing.
  std::string mismatch(const ProgramState& program, const TypedParameter& parameter, const Array& x);

 private:
  std::optional<std::set<std::string>> names_;  ///< Asked of the compiler when first needed.
};

}  // namespace tilecl::detail
