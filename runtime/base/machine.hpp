#pragma once

#include <cstdint>

namespace tilecl::runtime {

/// The bytes of memory that this process may use: the machine's, or less in a container or a batch job.
std::uint64_t machine_memory();

}  // namespace tilecl::runtime
