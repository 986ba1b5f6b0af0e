#include "runtime/device/tuning.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "runtime/base/text.hpp"

namespace tilecl::runtime {

namespace {

/// It is complete once the library has been loaded.
std::vector<const Tunable*>& all_tunables() {
  static std::vector<const Tunable*> all;
  return all;
}

}  // namespace

Tunable::Tunable(std::string_view name, Range range, const Defaults& defaults,
                 std::string_view released_name) noexcept
    : name_(name),
      released_name_(released_name.empty() ? name : released_name),
      range_(range),
      defaults_(defaults),
      number_(all_tunables().size()) {
  all_tunables().push_back(this);
}

const Tunable* Tunable::named(std::string_view name) {
  const auto found = std::ranges::find_if(all_tunables(), [&](const Tunable* tunable) {
    return tunable->name_ == name || tunable->released_name_ == name;
  });
  return found != all_tunables().end() ? *found : nullptr;
}

Tuning::Tuning(const Description& device, std::string_view setting, std::vector<std::string>& ignored)
    : values_(all_tunables().size()) {
  apply_record(device.type == DeviceType::cpu ? "cpu" : "gpu");
  if (device.type == DeviceType::gpu) {
    if (device.vendor == Vendor::nvidia) apply_record("nvidia");
    if (device.compute_capability >= 9) apply_record("hopper");
    if (device.vendor == Vendor::amd) apply_record("amd");
    if (device.vendor == Vendor::intel) apply_record("intel");
    if (device.shares_host_memory) apply_record("integrated");
  }
  for (const std::string& item : setting_items(setting)) {
    if (!apply_record(item) && !assign(item)) ignored.push_back(item);
  }
}

bool Tuning::apply_record(std::string_view name) {
  using Defaults = Tunable::Defaults;
  static const std::map<std::string_view, std::optional<std::int64_t> Defaults::*> records{
      {"gpu", &Defaults::gpu},
      {"cpu", &Defaults::cpu},
      {"nvidia", &Defaults::nvidia},
      {"hopper", &Defaults::hopper},
      {"amd", &Defaults::amd},
      {"intel", &Defaults::intel},
      {"integrated", &Defaults::integrated}};
  const auto record = records.find(name);
  if (record == records.end()) return false;
  for (const Tunable* tunable : all_tunables()) {
    if (const std::optional<std::int64_t>& value = tunable->defaults_.*record->second)
      values_[tunable->number_] = *value;
  }
  return true;
}

bool Tuning::assign(std::string_view item) {
  const std::size_t equals = item.find('=');
  const Tunable* tunable = Tunable::named(item.substr(0, equals));
  if (equals == std::string::npos || tunable == nullptr) return false;
  std::int64_t value = -1;
  const char* end = item.data() + item.size();
  const bool is_number = std::from_chars(&item[equals] + 1, end, value).ptr == end;
  if (!is_number || value < tunable->range_.least || value > tunable->range_.most) return false;
  values_[tunable->number_] = value;
  return true;
}

}  // namespace tilecl::runtime
