#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/codegen/kernel_form.hpp"
#include "runtime/program/kernel.hpp"

namespace tilecl::detail {

/// Where a tile finds one operand.
struct Binding {
  runtime::Buffer buffer{};
  Layout layout{};  ///< Within the buffer, with the tile's first item at index 0.
  Scalar scalar{};  ///< For Access::scalar.
};

/// One parameter of a generated kernel. The one list yields both the declarations and the arguments.
struct Parameter {
  // clang-format off
  enum class Role {
    buffer, scalar, offset, stride, tap_stride, constant, width, extent, multiplier, shift, length,
    serial_extent, serial_ddof,
    // These describe an input's Extension.
    origin, fill, size, size_multiplier, size_shift, before, stored, stored_stride,
  };
  // clang-format on

  Role role;
  std::size_t owner = 0;  ///< The operand or the constant.
  std::size_t axis =
      0;  ///< A place in the outer axes followed by the inner ones; a tap; or an extended axis.

  std::string name() const;
};

std::vector<Parameter> parameters_of(const Expression& expression, const KernelForm& form);

std::string declared_type(const Parameter& parameter, const Expression& expression, const KernelForm& form);

inline runtime::Arguments::Item argument_of(const Scalar& value) {
  return {std::span<const std::byte>(value.bytes).first(size_of(value.dtype))};
}

runtime::Arguments::Item ddof_argument(const Reducer& reducer);

/// Appends the arguments for a tile with these extents.
void bind_operands(runtime::Arguments& arguments, const Expression& expression, const KernelForm& form,
                   const Shape& extents, std::span<const Binding> bindings);

}  // namespace tilecl::detail
