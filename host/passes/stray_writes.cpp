#include "host/passes/stray_writes.hpp"

#include "host/passes/tuning.hpp"

namespace tilecl::detail {

void refuse_stray_writes(Engine& engine) {
  engine.locked([&] {
    for (const auto& device : engine.devices()) {
      if (device->unchecked_launches() == 0) continue;
      const std::optional<runtime::StrayWrite> stray = device->first_stray_write();
      engine.monitor().launches.clear();
      if (!stray) continue;
      const auto& [argument, name, bytes, item] = stray->array;
      refuse("{}: it wrote outside {}, {} its {} items: the nearest write is at offset {} (byte {})",
             argument, name, stray->offset < 0 ? "before" : "after", bytes / item,
             (stray->offset - (stray->offset < 0 ? item - 1 : 0)) / item, stray->offset);
    }
  });
}

bool may_check_later(Engine& engine) {
  if (engine.devices().size() != 1 || engine.ranks() != nullptr) return false;
  const runtime::Device& device = *engine.devices().front();
  return engine.locked(
      [&] { return device.unchecked_launches() + 1 < device.tuning()[tunables::guard_launches]; });
}

}  // namespace tilecl::detail
