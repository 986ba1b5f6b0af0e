#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/device/buffer.hpp"

namespace tilecl::runtime {

/// An array whose surroundings are watched.
struct GuardedArray {
  Buffer buffer;
  std::uint64_t bytes = 0;
};

/// The changed byte that is nearest to its array.
struct StrayWrite {
  std::size_t array = 0;    ///< Its place among those that were watched.
  std::int64_t offset = 0;  ///< From the array's start.
};

}  // namespace tilecl::runtime
