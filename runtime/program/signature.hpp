#pragma once

#include <map>
#include <string>
#include <vector>

namespace tilecl::runtime {

/// A kernel's parameter, as the driver reports it.
struct KernelParameter {
  enum class Space { value, global, constant, local, image, pipe };

  std::string name;
  std::string type;  ///< Such as "float4*", without qualifiers.
  Space space = Space::value;
  bool is_const = false;  ///< For an image, that it is read_only.
  bool is_write_only = false;
};

/// The parameters of each of a program's kernels.
using Signatures = std::map<std::string, std::vector<KernelParameter>>;

}  // namespace tilecl::runtime
