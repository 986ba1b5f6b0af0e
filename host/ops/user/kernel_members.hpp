#pragma once

#include <set>

#include "host/ops/user/kernel_arguments.hpp"

namespace tilecl::detail {

/// The bytes that a struct would have if all its scalars were -3, which shows their places and types. Padding
/// has no value.
using StructMarks = std::vector<std::optional<std::uint8_t>>;
/// Those of one scalar.
StructMarks marks_of(DType dtype);

/// The scalar types within a parameter's struct or typedef. Integers count as signed.
class MemberTypes {
 public:
  /// A notice if the kernel would read the array's items as others, or nothing.
  std::string mismatch(const ProgramState& program, const TypedParameter& parameter, const Array& x);
  /// A notice if the fields that were given do not lie where the parameter's type has such scalars, or
  /// nothing.
  std::string mismatch(const ProgramState& program, const TypedParameter& parameter,
                       const StructMarks& given);

 private:
  std::optional<std::set<std::string>> names_;      ///< Asked of the compiler when first needed.
  std::optional<std::vector<std::uint8_t>> marks_;  ///< Likewise.
};

}  // namespace tilecl::detail
