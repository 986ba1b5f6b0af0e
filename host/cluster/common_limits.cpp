#include "host/cluster/common_limits.hpp"

#include "runtime/base/machine.hpp"

namespace tilecl::detail {

void agree_on_limits(Messenger& messenger, std::vector<runtime::Description>& devices) {
  using runtime::Limits;
  const std::uint64_t own_memory = runtime::machine_memory() / messenger.place().ranks_on_host;
  std::vector<Limits> own;
  for (runtime::Description& device : devices) {
    Limits& limits = device.limits;
    limits.host_memory = std::min(limits.host_memory, own_memory / 2);
    if (device.shares_host_memory) limits.memory = std::min(limits.memory, own_memory / 3);
    limits.alloc = std::min(limits.alloc, limits.memory);
    own.push_back(limits);
  }
  for (const Message& message : messenger.gather(message_of(own))) {
    for (const Limits& other : items_in<Limits>(message)) {
      for (runtime::Description& device : devices) {
        for (const auto limit : {&Limits::alloc, &Limits::memory, &Limits::group, &Limits::local})
          device.limits.*limit = std::min(device.limits.*limit, other.*limit);
        device.limits.fp64 = device.limits.fp64 && other.fp64;
      }
    }
  }
}

}  // namespace tilecl::detail
