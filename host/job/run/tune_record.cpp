#include "host/job/run/tune_record.hpp"

#include <xxhash.h>

#include "host/job/run/json.hpp"
#include "host/job/run/kernel_steps.hpp"
#include "runtime/base/file.hpp"
#include "runtime/program/binary_cache.hpp"

namespace tilecl::detail {
namespace {

constexpr int tune_record_version = 1;

}  // namespace

TuneRecord::TuneRecord(const KernelStep& step, Engine& engine) : step_(step), engine_(engine) {
  const std::filesystem::path folder = runtime::BinaryCache::default_folder();
  if (folder.empty()) return;
  const runtime::Description& device = engine.compiler().description();
  // A set that has won may not run at all under lower limits.
  const std::string key =
      fmt::format("{}\n{}\n{} {}\n{}\n{}", device.platform, device.name, device.limits.group,
                  device.limits.local, step.tune->key, source_without_paths(step.program));
  path_ = folder / fmt::format("kernel-tuning-{:016x}.json", XXH3_64bits(key.data(), key.size()));
}

TuneSpace::Defines TuneRecord::read() const {
  if (std::error_code ignored; !std::filesystem::exists(path_, ignored)) return {};
  try {
    const Json record = parse_json(runtime::File::open(path_).text());
    if (record.at("version") != tune_record_version)
      refuse("it has version {}, and this tilecl reads version {}", record["version"].dump(),
             tune_record_version);
    return record.at("defines").get<TuneSpace::Defines>();
  } catch (const std::exception& error) {
    engine_.notice(
        fmt::format("{} is ignored ({}); delete it, or tune the job again", path_.string(), error.what()));
    return {};
  }
}

void TuneRecord::write(const TuneSpace::Defines& defines, double seconds) const {
  if (path_.empty()) refuse("there is no folder for the result; set TILECL_CACHE_DIR");
  const Json record{{"version", tune_record_version},
                    {"device", engine_.compiler().description().name},
                    {"kernel", step_.name},
                    {"defines", defines},
                    {"seconds", seconds}};
  const std::string text = record.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
  std::error_code ignored;
  std::filesystem::create_directories(path_.parent_path(), ignored);
  runtime::DraftFile draft(path_);
  draft.file().write(0, std::as_bytes(std::span(text)));
  draft.publish();
}

}  // namespace tilecl::detail
