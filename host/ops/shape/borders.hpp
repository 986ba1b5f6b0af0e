#pragma once

#include "host/graph/node.hpp"

namespace tilecl::detail {

/// The padded or rolled array that the extension makes of the storage's items, by whatever way the limits
/// allow.
Array array_of_extension(const std::shared_ptr<Engine>& engine, const std::shared_ptr<Storage>& storage,
                         const Extension& extension);

}  // namespace tilecl::detail
