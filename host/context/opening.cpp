#include "host/context/opening.hpp"

#include <numeric>

#include "host/cluster/common_limits.hpp"
#include "host/codegen/device_checks.hpp"
#include "host/engine/rates.hpp"
#include "host/graph/exit.hpp"
#include "host/graph/node.hpp"
#include "runtime/base/text.hpp"
#include "runtime/device/choice.hpp"
#include "runtime/device/diagnosis.hpp"
#include "runtime/device/discovery.hpp"
#include "runtime/device/process.hpp"
#include "runtime/program/stored_tuning.hpp"

namespace tilecl::detail {

namespace {

std::vector<runtime::Description> chosen_devices(Engine& engine, const ContextOptions& options,
                                                 Messenger* messenger) {
  runtime::Discovery found = runtime::discover();
  for (const std::string& problem : found.problems) engine.notice(problem);
  const std::string choice = options.device.empty() ? runtime::environment("TILECL_DEVICE") : options.device;
  std::vector<runtime::Description> chosen = runtime::choose_working(
      found.devices, choice, messenger != nullptr ? messenger->place().rank_on_host : 0, driver_defect,
      [&](const std::string& text) { engine.notice(text); });
  if (choice.empty() && chosen.front().type != runtime::DeviceType::gpu) {
    for (const runtime::Diagnosis& diagnosis : runtime::diagnose(found.devices)) {
      if (diagnosis.has_card) engine.notice("computing on the CPU, as " + diagnosis.text);
    }
  }
  return chosen;
}

void open_devices(Engine& engine, std::vector<runtime::Description> chosen, const ContextOptions& options,
                  Messenger* messenger) {
  for (runtime::Description& device : chosen) {
    device = limited(device, options);
    device.is_guarded = options.guard;
  }
  if (messenger != nullptr) agree_on_limits(*messenger, chosen);
  std::vector<std::unique_ptr<runtime::Device>> devices;
  std::vector<std::string> problems;
  std::vector<std::string> ignored;
  for (const runtime::Description& device : chosen) {
    const std::string setting = fmt::format("{},{},{}", runtime::stored_tuning(device, problems),
                                            runtime::environment("TILECL_TUNING"), options.tuning);
    devices.push_back(std::make_unique<runtime::Device>(device, runtime::Tuning(device, setting, ignored),
                                                        engine.monitor()));
    check_compiler(*devices.back());
  }
  for (const std::string& problem : problems) engine.notice(problem);
  for (const std::string& item : ignored)
    engine.notice(fmt::format("the tuning '{}' is unknown or out of range, and ignored", item));
  engine.adopt(std::move(devices));
}

}  // namespace

runtime::Description limited(runtime::Description device, const ContextOptions& options) {
  device.limits =
      runtime::lowered(device.limits, runtime::environment("TILECL_LIMITS") + "," + options.limits);
  return device;
}

std::shared_ptr<Engine> open_engine(const ContextOptions& options, void* queue) {
  guarded(runtime::start_using_drivers);
  std::shared_ptr<Engine> engine = runtime::make_driver_object<Engine>(options);
  const std::shared_ptr<Messenger> messenger =
      options.cluster && options.cluster->size() > 1 ? Handles::messenger(*options.cluster) : nullptr;
  const auto open = [&] {
    open_devices(*engine,
                 queue != nullptr ? std::vector{runtime::describe_queue(queue, options.trace)}
                                  : chosen_devices(*engine, options, messenger.get()),
                 options, messenger.get());
    if (!messenger) return;
    const std::vector<double> rates = rates_of(engine->devices(), false);
    engine->join(messenger, std::reduce(rates.begin(), rates.end()),
                 engine->devices().front()->description().type == runtime::DeviceType::gpu);
  };
  engine->locked([&] { messenger ? messenger->guard(open) : open(); });
  start_pending_at_exit(engine);
  return engine;
}

Context dry_context(const ContextOptions& options) {
  const auto open_compiler = [device = options.device, limits = options.limits] {
    return open_engine({device, limits});
  };
  return Handles::context(std::make_shared<Engine>(Engine::Dry{
      guarded([&] { return limited({}, options).limits.fp64; }), open_compiler, options.on_notice}));
}

}  // namespace tilecl::detail
