#pragma once

#include <list>

#include "host/ops/user/kernel_arguments.hpp"

namespace tilecl::detail {

/// Gives a kernel an array of its own for each Part among its arguments.
class KernelParts {
 public:
  static bool are_among(const std::vector<Argument>& arguments);
  /// It refuses written arguments that overlap, since one's writes would replace the other's.
  KernelParts(const std::vector<TypedParameter>& parameters, const std::vector<Argument>& given);

  const std::vector<Argument>& arguments() const { return arguments_; }
  /// Assigns what the kernel has written.
  void store();

 private:
  std::vector<Argument> arguments_;
  std::list<std::pair<const Part*, Array>> written_;
};

}  // namespace tilecl::detail
