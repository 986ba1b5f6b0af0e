#pragma once

#include <cstdint>
#include <string>

#include "runtime/device/buffer.hpp"

namespace tilecl::runtime {

/// What a report says of an array.
struct GuardedArgument {
  std::string argument;
  std::string name;
  std::int64_t bytes = 0;
  std::int64_t item_bytes = 1;
};

/// An array whose surroundings are watched.
struct GuardedArray {
  Buffer buffer;
  GuardedArgument description;
};

/// The changed byte that is nearest to its array.
struct StrayWrite {
  GuardedArgument array;
  std::int64_t offset = 0;  ///< From the array's start.
};

}  // namespace tilecl::runtime
