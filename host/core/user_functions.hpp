#pragma once

#include <map>
#include <span>

#include "host/core/function.hpp"
#include "runtime/program/user_source.hpp"

namespace tilecl::detail {

/// An expression in the user's OpenCL C, wrapped as a function of fixed types.
struct UserFunction {
  const runtime::UserSource* source = nullptr;
  std::string name;  ///< The same in every process, so that kernels are found in the cache.
  std::string definition;
  DType result = DType::boolean;
  Function row{};
  // As define() got them.
  std::vector<std::pair<std::string, DType>> parameters{};
  std::string body{};
};

/// The user's functions that a context has met. They stay, since expressions and kernels point to them.
class UserFunctions {
 public:
  /// `body` is an expression of the parameters.
  const UserFunction& define(const runtime::UserSource& source,
                             const std::vector<std::pair<std::string, DType>>& parameters,
                             std::string_view body, DType result);

 private:
  std::map<std::string, runtime::UserSource> sources_;
  std::map<std::pair<const runtime::UserSource*, std::string>, UserFunction> functions_;
};

/// The sources that have to precede a kernel that calls these functions.
std::vector<std::string> user_code(std::span<const UserFunction* const> functions);

}  // namespace tilecl::detail
