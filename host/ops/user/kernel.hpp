#pragma once

#include "host/ops/user/kernel_members.hpp"

namespace tilecl::detail {

/// What a job adds to a launch.
struct LaunchNotes {
  std::string_view step{};
  std::span<const std::string> names{};  ///< Of the arguments' arrays. One may be empty.
  std::span<const StructMarks>
      marks{};                ///< For each argument; empty unless a struct's layout is to be checked.
  double* seconds = nullptr;  ///< It grows by the time that the launch takes on an idle device.
  /// The step's earlier launches. With any, the caller is to read the guard's check: see stray_writes.hpp.
  std::int64_t repeat = 0;
};

/// What a Kernel refers to. Use it under the engine's lock.
class KernelState {
 public:
  KernelState(std::shared_ptr<ProgramState> program, std::string name);

  static KernelState& of(const Kernel& kernel) { return *kernel.state_; }

  Engine& engine() const { return *program_->engine; }
  const std::string& name() const { return name_; }

  /// It needs no lock.
  bool writes(std::size_t parameter) const {
    return parameter < parameters_.size() && parameters_[parameter].is_written();
  }

  /// The most items along that axis of the parameter's array, if it is an image.
  std::optional<std::int64_t> most_extent(std::size_t parameter, std::size_t axis) const;

  /// Whether it uses program-scope variables.
  bool has_variables();

  /// It takes the lock.
  void run(const Launch& launch, const std::vector<Argument>& given, const LaunchNotes& notes = {});

 private:
  class Call;

  void run_on_arrays(const Launch& launch, const std::vector<Argument>& given, const LaunchNotes& notes);

  std::shared_ptr<ProgramState> program_;
  std::string name_;
  std::vector<TypedParameter> parameters_;
  std::vector<std::vector<std::byte>> values_;  ///< Of the launch in hand, for each parameter.
  std::vector<MemberTypes> members_;            ///< For each parameter.
  std::optional<bool> has_variables_;
  std::set<std::string> image_functions_;
  bool allows_uneven_groups_;
  std::map<const runtime::Device*, std::shared_ptr<runtime::UserKernel>> on_devices_;
};

}  // namespace tilecl::detail
