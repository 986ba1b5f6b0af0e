#include "runtime/program/stored_tuning.hpp"

#include <xxhash.h>

#include <nlohmann/json.hpp>

#include "runtime/base/error.hpp"
#include "runtime/base/file.hpp"
#include "runtime/program/binary_cache.hpp"

namespace tilecl::runtime {
namespace {

constexpr int record_version = 1;

}  // namespace

std::filesystem::path tuning_path(const Description& device) {
  const std::filesystem::path folder = BinaryCache::default_folder();
  if (folder.empty()) return {};
  const std::string key = device.platform + '\n' + device.name;
  return folder / fmt::format("tuning-{:016x}.json", XXH3_64bits(key.data(), key.size()));
}

std::string stored_tuning(const Description& device, std::vector<std::string>& problems) {
  const std::filesystem::path path = tuning_path(device);
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return {};
  try {
    const auto record = nlohmann::json::parse(File::open(path).text());
    if (record.at("version") != record_version)
      fail(Blame::request, "it has version {}, and this tilecl reads version {}", record["version"].dump(),
           record_version);
    std::string setting;
    for (const auto& item : record.at("values").items())
      setting += fmt::format("{}={},", item.key(), item.value().dump());
    return setting;
  } catch (const std::exception& error) {
    problems.push_back(fmt::format("{} is ignored ({}); delete it, or run 'tilecl tune' again", path.string(),
                                   error.what()));
    return {};
  }
}

std::string tuning_record(const Description& device, const std::map<std::string, std::int64_t>& values) {
  const nlohmann::json record{{"version", record_version},
                              {"device", device.name},
                              {"platform", device.platform},
                              {"driver", device.driver},
                              {"values", values}};
  return record.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace tilecl::runtime
