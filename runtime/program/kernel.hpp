#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/program/arguments.hpp"

namespace tilecl::runtime {

struct Kernel;
class UserKernel;

struct KernelSource {
  std::string text;  ///< May include the built-in files.
  std::string entry;
  std::vector<std::string> users{};  ///< Users' sources that precede the text.
};

/// A line of work-groups, and what running it takes.
struct Grid {
  std::uint64_t groups = 0;
  std::uint64_t group_size = 1;
  double cost = 1;             ///< Roughly, in instructions.
  std::uint64_t bytes = 0;     ///< That it has to read or write.
  bool on_side_queue = false;  ///< It may then overlap the launches before and after it.
};

}  // namespace tilecl::runtime
