#pragma once

#include "host/driver/tile_turns.hpp"
#include "host/passes/carry.hpp"
#include "host/passes/pack_tile.hpp"

namespace tilecl::detail {

/// Cuts a PackWork into tiles and runs them, during a pass.
class TileWalk {
 public:
  using Visit = std::function<void(PackTile&)>;

  TileWalk(Engine& engine, const Communicator& communicator, const PackWork& work);
  TileWalk(const TileWalk&) = delete;
  TileWalk& operator=(const TileWalk&) = delete;

  /// Visits each of this rank's tiles once.
  void run(const Visit& visit, Relay* relay);

  // These are the steps of run(), for a pass that takes its tiles more than once.
  /// As TileTurns::deal(). The ranks then expect the target to be written by it.
  std::optional<Ownership> deal();
  /// All the tiles, in their order.
  void walk(const Tiler::Visit& visit) const;
  Owner owner_of(const Box& box);
  /// The kernels' form on a device.
  const KernelForm& form(std::size_t device) const { return forms_[device]; }
  const Tiler& tiler() const { return tiler_; }
  TileTurns& turns() { return turns_; }

 private:
  Engine& engine_;
  const Communicator& communicator_;
  const PackWork& work_;
  Tiler tiler_;
  std::vector<KernelForm> forms_;
  TileOperand target_;
  Layout scratch_;
  TileTurns turns_;
};

}  // namespace tilecl::detail
