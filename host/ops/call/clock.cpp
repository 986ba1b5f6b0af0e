#include <chrono>

#include "host/driver/communicator.hpp"
#include "host/graph/node.hpp"
#include "host/ops/call/families.hpp"

namespace tilecl::detail {
namespace {

Value call_clock(const Call& call) {
  using Clock = std::chrono::steady_clock;
  if (engine_of(call.context())->is_dry()) throw ValueUnknown{};
  // Counting from the first call keeps the readings precise in float32 too.
  static const Clock::time_point origin = Clock::now();
  for (const auto& variable : call.scope().variables) {
    if (variable.second) compute_lazy(*variable.second);
  }
  call.context().finish();
  // All ranks take the latest reading, so that they branch alike.
  Engine& engine = *engine_of(call.context());
  const std::int64_t ticks = (Clock::now() - origin).count();
  const Clock::duration latest(-engine.locked([&] { return least_of_ranks(engine, -ticks); }));
  return std::chrono::duration<double>(latest).count();
}

}  // namespace

void add_clock(Table& table) {
  table.emplace_back("timing", "clock()",
                     "Computes every named array, waits for the devices, and gives the time in seconds.",
                     call_clock);
}

}  // namespace tilecl::detail
