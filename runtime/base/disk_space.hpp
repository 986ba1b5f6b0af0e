#pragma once

#include <string_view>

#include "runtime/base/file.hpp"

namespace tilecl::runtime {

/// Fails if the file's disk has no room for it to grow to `bytes`. `subject` is what would fill it.
void check_disk_space(const File& file, std::uint64_t bytes, std::string_view subject);

}  // namespace tilecl::runtime
