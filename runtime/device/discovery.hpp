#pragma once

#include <string>
#include <vector>

#include "runtime/device/description.hpp"

namespace tilecl::runtime {

struct Discovery {
  std::vector<Description> devices;   ///< Those with a defect too, and a card once for each of its drivers.
  std::vector<std::string> problems;  ///< One for each platform or device that does not answer.
};

/// The devices of all platforms. Finding no usable one is an error.
Discovery discover();

/// The device of a program's own cl_command_queue.
Description describe_queue(void* queue, bool has_to_profile);

}  // namespace tilecl::runtime
