#include "host/codegen/parameters.hpp"

#include <fmt/format.h>

#include <bit>

#include "host/core/reducer.hpp"
#include "host/storage/storage.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

using Role = Parameter::Role;
using runtime::Uint;

/// For divide_by() in lib/base.cl.
std::uint32_t shift_for(std::uint64_t divisor) { return std::bit_width(divisor - 1); }
std::uint32_t multiplier_for(std::uint64_t divisor) {
  return (((std::uint64_t{1} << shift_for(divisor)) - divisor) << 32) / divisor + 1;
}

void add_operand(std::vector<Parameter>& list, std::size_t operand, std::size_t taps,
                 const KernelForm& form) {
  const Access access = form.access[operand];
  if (access == Access::scalar) return list.push_back({Role::scalar, operand});
  if (access != Access::address) list.push_back({Role::buffer, operand});
  list.push_back({Role::offset, operand});
  const bool knows_last_stride = access == Access::broadcast || access == Access::contiguous;
  const std::size_t strides = form.outer.size() + form.inner.size() - (knows_last_stride ? 1 : 0);
  for (std::size_t axis = 0; axis < strides; ++axis) list.push_back({Role::stride, operand, axis});
  for (std::size_t tap = 0; tap < taps; ++tap) list.push_back({Role::tap_stride, operand, tap});
}

void add_extension(std::vector<Parameter>& list, std::size_t input, const Extension& extension) {
  list.push_back({Role::origin, input});
  if (extension.border == Border::constant) list.push_back({Role::fill, input});
  for (std::size_t axis = 0; axis < extension.axes.size(); ++axis) {
    const auto add = [&](auto... roles) { (list.push_back({roles, input, axis}), ...); };
    add(Role::stored_stride);
    if (axis > 0) add(Role::size, Role::size_multiplier, Role::size_shift);
    if (extension.axes[axis].has_border()) add(Role::before, Role::stored);
  }
}

runtime::Arguments::Item extension_argument(const Parameter& parameter, const Extension& extension) {
  const ExtendedAxis& axis = extension.axes[parameter.axis];
  // clang-format off
  switch (parameter.role) {
    case Role::origin:          return runtime::Int(extension.origin);
    case Role::fill:            return argument_of(extension.fill);
    case Role::size:            return Uint(axis.size);
    case Role::size_multiplier: return Uint(multiplier_for(axis.size));
    case Role::size_shift:      return Uint(shift_for(axis.size));
    case Role::before:          return runtime::Int(axis.before);
    case Role::stored:          return runtime::Int(axis.extent);
    default:                    return runtime::Int(axis.stride);
  }
  // clang-format on
}

}  // namespace

std::string Parameter::name() const {
  constexpr std::array patterns{"data{0}",
                                "scalar{0}",
                                "offset{0}",
                                "stride{0}_{1}",
                                "tap{0}_{1}",
                                "constant{0}",
                                "width",
                                "extent{1}",
                                "multiplier{1}",
                                "shift{1}",
                                "length{1}",
                                "serial_extent{1}",
                                "serial_ddof",
                                "origin{0}",
                                "fill{0}",
                                "size{0}_{1}",
                                "size_multiplier{0}_{1}",
                                "size_shift{0}_{1}",
                                "before{0}_{1}",
                                "stored{0}_{1}",
                                "stored_stride{0}_{1}"};
  return fmt::format(fmt::runtime(patterns.at(static_cast<std::size_t>(role))), owner, axis);
}

std::vector<Parameter> parameters_of(const Expression& expression, const KernelForm& form) {
  std::vector<Parameter> list;
  list.reserve(16);
  list.push_back({Role::width});
  // The first axis of either group takes what is left of the index, and so needs no division.
  for (std::size_t axis = 1; axis < form.outer.size() + form.inner.size(); ++axis) {
    if (axis == form.outer.size()) continue;
    for (const Role role : {Role::extent, Role::multiplier, Role::shift}) list.push_back({role, 0, axis});
  }
  for (std::size_t axis = 0; axis < form.patch.size(); ++axis) list.push_back({Role::length, 0, axis});
  if (expression.serial) {
    for (std::size_t axis = 0; axis < serial_axes; ++axis) list.push_back({Role::serial_extent, 0, axis});
    list.push_back({Role::serial_ddof});
  }
  for (std::size_t operand = 0; operand < form.access.size(); ++operand) {
    const bool is_target = operand >= expression.inputs.size();
    add_operand(list, operand, is_target ? 0 : expression.inputs[operand].layout.taps.size(), form);
    if (!is_target && expression.inputs[operand].extension)
      add_extension(list, operand, *expression.inputs[operand].extension);
  }
  for (std::size_t constant = 0; constant < expression.constants.size(); ++constant) {
    list.push_back({Role::constant, constant});
  }
  return list;
}

std::string declared_type(const Parameter& parameter, const Expression& expression, const KernelForm& form) {
  switch (parameter.role) {
    case Role::buffer:
      return fmt::format("global {}{}* restrict", parameter.owner < expression.inputs.size() ? "const " : "",
                         opencl_name(expression.operand_type(parameter.owner)));
    case Role::scalar:
    case Role::fill:
      return std::string(opencl_name(expression.inputs[parameter.owner].storage->dtype()));
    case Role::constant:
      return std::string(opencl_name(expression.constants[parameter.owner].value.dtype));
    case Role::offset:
    case Role::stride:
    case Role::tap_stride:
      return form.access[parameter.owner] == Access::address ? "long" : "int";
    case Role::serial_ddof:
      return std::string(opencl_name(expression.serial->reducer->real));
    case Role::serial_extent:
    case Role::origin:
    case Role::before:
    case Role::stored:
    case Role::stored_stride:
      return "int";
    default:
      return "uint";
  }
}

runtime::Arguments::Item ddof_argument(const Reducer& reducer) {
  if (reducer.real == DType::float64) return runtime::Double(reducer.ddof);
  return runtime::Float(reducer.ddof);
}

void bind_operands(runtime::Arguments& arguments, const Expression& expression, const KernelForm& form,
                   const Shape& extents, std::span<const Binding> bindings) {
  const auto steps = [&](std::size_t axis) { return form.steps(extents, axis); };
  const auto add_index = [&](std::size_t operand, std::int64_t value) {
    form.access[operand] == Access::address ? arguments.add(runtime::Long(value))
                                            : arguments.add(runtime::Int(value));
  };
  for (const auto& [role, owner, axis] : parameters_of(expression, form)) {
    // clang-format off
    switch (role) {
      case Role::buffer:     arguments.add(bindings[owner].buffer); break;
      case Role::scalar:     arguments.add(argument_of(bindings[owner].scalar)); break;
      case Role::constant:   arguments.add(argument_of(expression.constants[owner].value)); break;
      case Role::offset:     add_index(owner, bindings[owner].layout.offset); break;
      case Role::stride:     add_index(owner, bindings[owner].layout.strides[form.domain_axis(axis)]); break;
      case Role::tap_stride: add_index(owner, bindings[owner].layout.taps[axis].stride); break;
      case Role::width:      arguments.add(Uint(extents[form.inner.back()])); break;
      case Role::extent:     arguments.add(Uint(steps(axis))); break;
      case Role::multiplier: arguments.add(Uint(multiplier_for(steps(axis)))); break;
      case Role::shift:      arguments.add(Uint(shift_for(steps(axis)))); break;
      case Role::length:     arguments.add(Uint(form.length(extents, axis))); break;
      case Role::serial_extent: arguments.add(runtime::Int(expression.serial->extents.at(axis))); break;
      case Role::serial_ddof:   arguments.add(ddof_argument(*expression.serial->reducer)); break;
      default:               arguments.add(extension_argument({role, owner, axis}, *expression.inputs[owner].extension));
    }
    // clang-format on
  }
}

}  // namespace tilecl::detail
