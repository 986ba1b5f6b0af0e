#pragma once

#include <optional>

#include "host/engine/engine.hpp"

namespace tilecl::detail {

/// While it lives, the passes that this thread starts run on one device. A turn has one, so that the passes
/// within it stay with its data; these may be any that a user's callback starts.
class Affinity {
 public:
  Affinity(const Engine& engine, std::size_t device);
  Affinity(const Affinity&) = delete;
  Affinity& operator=(const Affinity&) = delete;
  ~Affinity();

  /// The number of the device, if this thread is within a turn of that engine.
  static std::optional<std::size_t> current(const Engine& engine);

 private:
  const Engine& engine_;
  std::size_t device_;
  const Affinity* outer_;
};

}  // namespace tilecl::detail
