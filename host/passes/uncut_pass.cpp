#include "host/passes/uncut_pass.hpp"

#include "host/driver/scheduler.hpp"
#include "host/graph/evaluate.hpp"
#include "host/passes/publication.hpp"

namespace tilecl::detail {

UncutPass::UncutPass(Engine& engine, Place place)
    : engine_(engine),
      device_(place == Place::fixed ? 0 : Affinity::current(engine).value_or(0)),
      affinity_(engine, device_) {}

void UncutPass::run_turn(const Work& work) const {
  if (engine_.is_dry()) return;
  with_communicator(engine_, [&](const Communicator& communicator) {
    Scheduler(engine_, communicator, {}).add({.owner = {0, device_}, .work = [&] {
                                                work(*engine_.devices()[device_]);
                                              }});
  });
}

void UncutPass::replace(std::vector<Array>& arrays, const Work& work) const {
  if (!engine_.is_shared()) return run_turn(work);
  // The ranks have to let go of the given arrays at the same moment.
  const std::vector<Array> given = arrays;
  const std::shared_ptr<Engine>& engine = engine_of(given[0]);
  std::vector<Array> results;
  run([&](runtime::Device& device) {
    work(device);
    // A node that all ranks know is put back as it was when the pass ends.
    for (const Array& x : arrays) results.push_back(make_array(engine, expression_of(x)));
  });
  arrays = published(engine, results);
}

// With several devices, cut work would keep them all busy.
bool fits_uncut(const Engine& engine, std::int64_t items, std::int64_t item_bytes, std::int64_t total_bytes) {
  const MemoryPlan& plan = engine.plan();
  return !engine.is_shared() && engine.devices().size() == 1 && items <= plan.tile_budget.items &&
         items * item_bytes <= plan.alloc_bytes && total_bytes <= plan.memory_bytes;
}

}  // namespace tilecl::detail
