#pragma once

#include <map>
#include <string>
#include <string_view>

namespace tilecl::runtime {

/// The files of kernels/ by their paths there. CMake generates the definition.
const std::map<std::string_view, std::string_view>& embedded_sources();

/// Replaces each line `#include "path"` by that built-in file, which comes from $TILECL_KERNEL_DIR if that
/// is set. The result is complete, so it can key the cache, and its messages name the original lines.
std::string with_built_in_includes(std::string_view source, std::string_view name);

}  // namespace tilecl::runtime
