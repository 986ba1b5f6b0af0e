#pragma once

#include <string>
#include <vector>

#include "runtime/description.hpp"

namespace tilecl::runtime {

struct Discovery {
  std::vector<Description> devices;
  std::vector<std::string> problems;  ///< One for each platform or device that had to be left out.
};

/// The usable devices of all platforms. Finding none is an error.
Discovery discover();

/// The device of a program's own cl_command_queue.
Description describe_queue(void* queue, bool has_to_profile);

}  // namespace tilecl::runtime
