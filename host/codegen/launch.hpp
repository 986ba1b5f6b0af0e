#pragma once

#include "host/codegen/vendor_paths.hpp"

namespace tilecl::detail {

/// A line of work-groups. `cost` is roughly in instructions, and `bytes` is what it has to read and write.
inline runtime::Grid grid_of(std::int64_t groups, std::int64_t group, double cost = 1,
                             std::int64_t bytes = 0) {
  return {static_cast<std::uint64_t>(groups), static_cast<std::uint64_t>(group), cost,
          static_cast<std::uint64_t>(bytes)};
}

/// Builds the recipe's kernel, with GROUP and the vendor's defines, and runs it. Its parameters are the
/// number of its first group and then `arguments`; any other number or type of them is an error.
inline void launch_kernel(runtime::Device& device, KernelRecipe recipe, const runtime::Grid& grid,
                          const Arguments& arguments) {
  for (const Define& define : group_defines(device, static_cast<std::int64_t>(grid.group_size)))
    recipe.defines.push_back(define);
  device.launch(kernel_for(device, recipe), grid, arguments);
}

}  // namespace tilecl::detail
