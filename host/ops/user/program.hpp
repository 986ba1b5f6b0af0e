#pragma once

#include <map>
#include <tilecl/program.hpp>

#include "host/graph/node.hpp"

namespace tilecl::detail {

/// An OpenCL C type, as far as passing values of it goes.
struct CType {
  std::int64_t bytes = 0;         ///< 0 if it has no size, as void.
  std::optional<DType> scalar{};  ///< Of its lanes, if it is a scalar or a vector.
  int lanes = 1;
  bool is_spelt_out = false;  ///< It is "float4" or the like, and no typedef.
};

/// What a Program refers to. Use it under the engine's lock.
struct ProgramState {
  static ProgramState& of(const Program& program) { return *program.state_; }

  /// Only the compiler knows what a typedef or a macro stands for, so it is asked, after `extra` source.
  std::vector<CType> types_of(const std::vector<std::string>& names, std::string_view extra = {}) const;
  /// Runs the kernel tilecl_probe of that text, which fills the bytes. Its warnings are not turned off.
  void probe(std::string text, std::span<std::byte> bytes) const;
  /// A function or macro of the program, for operands of these types.
  const UserFunction& function(const std::string& name, const std::vector<DType>& operands);

  std::shared_ptr<Engine> engine;
  runtime::UserSource source;
  std::string label;
  std::map<std::string, std::string> defines;
  runtime::Signatures signatures{};
  std::map<std::pair<std::string, std::vector<DType>>, const UserFunction*> functions{};
};

/// Nothing unless the name is that of a built-in scalar or vector.
std::optional<CType> spelt_out_type(std::string_view name);

/// The two halves of the user's operator, for items of one type.
struct OperatorFunctions {
  const UserFunction* combine;
  const UserFunction* identity;
};

OperatorFunctions functions_of(const Operator& operation, const Array& x);

/// The source of the reducer that calls them.
std::string operator_preamble(const OperatorFunctions& functions);

/// OpenCL C for exactly that value.
std::string literal_of(const Scalar& value);

}  // namespace tilecl::detail
