#pragma once

#include <cstddef>
#include <span>

namespace tilecl::runtime {

/// A small result on its way to the host.
class Readback {
 public:
  virtual ~Readback() = default;
  /// Waits for it. The bytes stay valid as long as this object.
  virtual std::span<const std::byte> bytes() = 0;
};

}  // namespace tilecl::runtime
