#pragma once

#include "host/engine/engine.hpp"

namespace tilecl::detail {

/// Waits for the guarded launches whose checks have not been read, and refuses the first that has written
/// outside an array. It takes the lock.
void refuse_stray_writes(Engine& engine);

/// Whether the check of one more guarded launch may stay unread.
bool may_check_later(Engine& engine);

}  // namespace tilecl::detail
