#pragma once

#include "host/ops/user/program.hpp"

namespace tilecl::detail {

struct TypedParameter : runtime::KernelParameter {
  CType item{};  ///< Its type, or the type that it points to.

  bool is_buffer() const { return space == Space::global || space == Space::constant; }
  bool is_image() const { return space == Space::image; }
  bool is_sampler() const { return type == "sampler_t"; }
  bool is_written() const { return (space == Space::global || is_image()) && !is_const; }
  /// As in the source.
  std::string declaration() const;
};

/// Refuses pipes and device queues.
std::vector<TypedParameter> typed_parameters(const ProgramState& program,
                                             const std::vector<runtime::KernelParameter>& parameters);

struct ImageOption {
  /// It is empty unless the argument has been declared an image.
  static std::optional<bool> normalized(const Argument& argument) { return argument.normalized_; }
};

/// Null if it is no array.
const Array* array_of_argument(const Argument& argument);

[[noreturn]] void refuse_argument(std::string_view wanted, const Argument& argument);

// Each refuses an argument that does not fit the parameter.

/// The array for an image, or for a global or constant pointer; nothing for a null pointer.
std::optional<Array> pointed_array(const std::shared_ptr<Engine>& engine, const TypedParameter& parameter,
                                   const Argument& argument);
std::int64_t local_bytes(const Argument& argument);
void encode_value(const TypedParameter& parameter, const Argument& argument, std::vector<std::byte>& bytes);

}  // namespace tilecl::detail
