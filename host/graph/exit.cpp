#include "host/graph/exit.hpp"

#include <mutex>
#include <thread>

#include "host/graph/agenda.hpp"
#include "host/graph/execute.hpp"
#include "runtime/device/process.hpp"

namespace tilecl::detail {
namespace {

struct OpenEngines {
  std::mutex mutex;
  std::vector<std::weak_ptr<Engine>> all;
};

OpenEngines& open_engines() {
  static auto& engines = *new OpenEngines;
  return engines;
}

void start_pending_of(Engine& engine) noexcept {
  try {
    // A thread that is computing would hold up the exit. Each node runs alone, so that the same call from a
    // destructor finds its kernel.
    engine.if_unlocked([&] {
      for (const NodeRef& node : Agenda::all_pending(engine)) execute_early(engine, {{node.get()}});
    });
  } catch (...) {
    // Whoever reads such a result gets an error then.
  }
}

void start_all_pending() noexcept {
  std::vector<std::weak_ptr<Engine>> engines;
  {
    const std::scoped_lock lock(open_engines().mutex);
    engines.swap(open_engines().all);
  }
  for (const std::weak_ptr<Engine>& known : engines) {
    // A new thread gets its own objects from the driver.
    if (const std::shared_ptr<Engine> engine = known.lock())
      std::thread([&] { start_pending_of(*engine); }).join();
  }
}

}  // namespace

void start_pending_at_exit(const std::shared_ptr<Engine>& engine) {
  const std::scoped_lock lock(open_engines().mutex);
  std::erase_if(open_engines().all, std::mem_fn(&std::weak_ptr<Engine>::expired));
  open_engines().all.emplace_back(engine);
  runtime::at_end_of_main_thread(start_all_pending);
}

}  // namespace tilecl::detail
