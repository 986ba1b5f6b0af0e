#include "host/passes/array_fold_pass.hpp"

#include "host/passes/box_pass.hpp"
#include "host/passes/publication.hpp"
#include "host/passes/uncut_pass.hpp"

namespace tilecl::detail {

std::optional<Array> fold_tiles_into_array(const std::shared_ptr<Engine>& engine, const PackWork& work,
                                           const UpdateState& update, const MergeStates& merge) {
  std::vector<std::optional<Array>> of_devices(engine->devices().size());
  for_each_tile(*engine, work,
                [&](PackTile& tile) { update(tile, of_devices[*Affinity::current(*engine)]); });
  std::vector<Array> states;
  for (const std::optional<Array>& state : of_devices) {
    if (state) states.push_back(*state);
  }
  if (engine->is_shared()) states = published(engine, states);
  if (states.empty()) return std::nullopt;
  return states.size() == 1 ? states[0] : merge(states);
}

Array fold_boxes_into_array(const std::shared_ptr<Engine>& engine, const Shape& shape, const Shape& steps,
                            const BoxFold& fold) {
  // States wait to be merged, so that devices need not wait for each other.
  std::vector<Array> waiting;
  const auto merge = [&](runtime::Device& device) {
    waiting.push_back(fold.merge(std::exchange(waiting, {}), device));
  };
  const auto add = [&](Array state, runtime::Device& device) {
    waiting.push_back(std::move(state));
    if (std::ssize(waiting) == fold.most_merged) merge(device);
  };
  for_each_box(*engine, shape, steps,
               [&](const Box& box, runtime::Device& device) { add(fold.state_of(box, device), device); });
  waiting = published(engine, waiting);
  UncutPass(*engine).replace(waiting, [&](runtime::Device& device) {
    for (Array& state : std::exchange(waiting, {})) add(std::move(state), device);
    if (waiting.size() > 1) merge(device);
  });
  return waiting[0];
}

}  // namespace tilecl::detail
