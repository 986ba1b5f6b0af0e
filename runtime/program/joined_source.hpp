#pragma once

#include <string>
#include <vector>

namespace tilecl::runtime {

/// Puts users' sources in front of a built-in program. Each one's macros end with it, and those of its names
/// that the program or an earlier source declares get a prefix.
std::string joined_source(const std::vector<std::string>& users, const std::string& program);

}  // namespace tilecl::runtime
