#pragma once

#include "host/graph/node.hpp"
#include "host/job/run/json.hpp"

namespace tilecl::detail {

/// Makes the nodes of a GraphWriter's record again, in their order, and puts them on the thread's agenda in
/// place of what that had. Call it under the engine's lock.
std::vector<Array> read_graph(const std::shared_ptr<Engine>& engine, const Json& record,
                              const std::vector<std::shared_ptr<Storage>>& storages);

}  // namespace tilecl::detail
