#include "host/passes/tile_pass.hpp"

#include "host/core/shape.hpp"
#include "host/passes/tile_walk.hpp"

namespace tilecl::detail {

void for_each_tile(Engine& engine, const PackWork& work, const std::function<void(PackTile&)>& visit,
                   Relay* relay) {
  if (engine.is_dry() || count_items(work.domain.extents) == 0) return;
  with_communicator(engine, [&](const Communicator& communicator) {
    TileWalk(engine, communicator, work).run(visit, relay);
  });
}

}  // namespace tilecl::detail
