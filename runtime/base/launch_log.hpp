#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace tilecl::runtime {

/// Names the users' launches that may still be running, as a fault shows only after its launch has returned.
/// Change it under the lock that guards the devices.
class LaunchLog {
 public:
  void add(std::string_view name);
  /// The devices have done all their work.
  void clear();
  /// The last few, the newest first. A signal handler may read it.
  const char* text() const noexcept { return text_.data(); }

 private:
  std::vector<std::string> names_;
  std::array<char, 1024> text_{};
};

}  // namespace tilecl::runtime
