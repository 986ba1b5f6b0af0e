#pragma once

#include <cstddef>
#include <span>

namespace tilecl::runtime {

/// As memcpy, for one piece of a copy that is far larger than the caches. memcpy sees only the piece, and so
/// reads the destination into the cache before writing it; that traffic holds a download well below the
/// link's rate.
void bulk_copy(std::span<const std::byte> from, std::byte* to);

}  // namespace tilecl::runtime
