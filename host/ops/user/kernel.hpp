#pragma once

#include "host/ops/user/kernel_members.hpp"

namespace tilecl::detail {

/// What a Kernel refers to. Use it under the engine's lock.
class KernelState {
 public:
  KernelState(std::shared_ptr<ProgramState> program, std::string name);

  Engine& engine() const { return *program_->engine; }
  const std::string& name() const { return name_; }

  /// It needs no lock.
  bool writes(std::size_t parameter) const {
    return parameter < parameters_.size() && parameters_[parameter].is_written();
  }

  void run(const Launch& launch, const std::vector<Argument>& given);

 private:
  class Call;

  /// Whether it uses program-scope variables.
  bool has_variables();

  std::shared_ptr<ProgramState> program_;
  std::string name_;
  std::vector<TypedParameter> parameters_;
  std::vector<std::vector<std::byte>> values_;  ///< Of the launch in hand, for each parameter.
  std::vector<MemberTypes> members_;            ///< For each parameter.
  std::optional<bool> has_variables_;
  std::map<const runtime::Device*, std::shared_ptr<runtime::UserKernel>> on_devices_;
};

}  // namespace tilecl::detail
