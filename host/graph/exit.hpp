#pragma once

#include "host/engine/engine.hpp"

namespace tilecl::detail {

/// Has the process start the engine's pending reductions when its main thread ends, if any are alive then. A
/// global's destructor may read one, and by then the driver's compiler is gone.
void start_pending_at_exit(const std::shared_ptr<Engine>& engine);

}  // namespace tilecl::detail
