#include "host/codegen/group_size.hpp"

#include <algorithm>

#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {

std::int64_t group_size(const runtime::Device& device, std::int64_t wanted,
                        std::int64_t local_bytes_per_item) {
  std::uint64_t most = std::min<std::uint64_t>(wanted, device.limits().group);
  if (local_bytes_per_item > 0) most = std::min(most, device.limits().local / local_bytes_per_item);
  return static_cast<std::int64_t>(power_below(most));
}

}  // namespace tilecl::detail
