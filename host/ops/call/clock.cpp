#include <chrono>

#include "host/driver/agreement.hpp"
#include "host/graph/inference.hpp"
#include "host/ops/call/families.hpp"

namespace tilecl::detail {
namespace {

Value call_clock(const Call& call) {
  using Clock = std::chrono::steady_clock;
  require_values(*engine_of(call.context()));
  // Counting from the first call keeps the readings precise in float32 too.
  static const Clock::time_point origin = Clock::now();
  std::vector<Array> named;
  for (const auto& variable : call.scope().variables) {
    if (variable.second) append_arrays(named, *variable.second);
  }
  evaluate_together(named, Reader::host);
  call.context().finish();
  // A job may branch on the reading, so the latest one counts everywhere.
  Engine& engine = *engine_of(call.context());
  const std::int64_t ticks = (Clock::now() - origin).count();
  const Clock::duration latest(-engine.locked([&] { return least_found(engine, -ticks); }));
  return std::chrono::duration<double>(latest).count();
}

}  // namespace

void add_clock(Table& table) {
  table.emplace_back("timing", "clock()",
                     "Computes every named array, waits for the devices, and gives the time in seconds.",
                     call_clock);
}

}  // namespace tilecl::detail
