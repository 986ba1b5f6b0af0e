#pragma once

#include "host/driver/affinity.hpp"
#include "host/graph/node.hpp"

namespace tilecl::detail {

/// The pass for work that cannot be cut, which is one turn on one device. While it lives, other passes run on
/// that device too, so that the operands are computed there. Use it under the engine's lock.
class UncutPass {
 public:
  using Work = std::function<void(runtime::Device&)>;

  /// Work runs where the turn around it does, unless it keeps a state on its device and so needs a `fixed`
  /// one.
  enum class Place { nearby, fixed };
  explicit UncutPass(Engine& engine, Place place = Place::nearby);

  /// For what has to be checked or built for the device beforehand. It must move no items.
  void prepare(const auto& work) const {
    if (!engine_.is_dry()) work(*engine_.devices()[device_]);
  }
  /// For work that writes existing storages.
  void run(const auto& work) const { run_turn(std::cref(work)); }
  /// For work that replaces the arrays, and may change their number.
  void replace(std::vector<Array>& arrays, const Work& work) const;

 private:
  void run_turn(const Work& work) const;

  Engine& engine_;
  std::size_t device_;
  Affinity affinity_;
};

/// Whether so many items, of which the widest array has `item_bytes` for each, may make one uncut turn
/// although they pass a chunk. `total_bytes` is all that the work holds at once.
bool fits_uncut(const Engine& engine, std::int64_t items, std::int64_t item_bytes, std::int64_t total_bytes);

}  // namespace tilecl::detail
