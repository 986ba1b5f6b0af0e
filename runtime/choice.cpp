#include "runtime/choice.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <tuple>

#include "runtime/error.hpp"
#include "runtime/text.hpp"

namespace tilecl::runtime {
namespace {

auto kind_of(const Description& device) {
  return std::pair(device.type == DeviceType::gpu, !device.shares_host_memory);
}
auto strength(const Description& device) { return std::pair(kind_of(device), device.cycles_per_second()); }

bool matches(const Description& device, const std::string& word) {
  if (word == "gpu") return device.type == DeviceType::gpu;
  if (word == "cpu") return device.type == DeviceType::cpu;
  if (word == std::to_string(device.index)) return true;
  // One or two digits are an index; more are a model, as in "4090".
  if (word.size() <= 2 && word.find_first_not_of("0123456789") == std::string::npos) return false;
  if (word == "amd" && device.vendor == Vendor::amd) return true;
  if (word == "pocl") return device.platform == "Portable Computing Language";
  return boost::icontains(fmt::format("{}\n{}\n{}", device.name, device.vendor_name, device.platform), word,
                          std::locale::classic());
}

[[noreturn]] void refuse_choice(const std::vector<Description>& devices, const std::string& word) {
  std::vector<std::string> names;
  names.reserve(devices.size());
  for (const Description& device : devices) names.push_back(fmt::format("{}: {}", device.index, device.name));
  fail(word == "gpu" || word == "cpu" ? Blame::machine : Blame::request,
       "no OpenCL device matches '{}'; choose one of {}{}", word, fmt::join(names, ", "),
       word == "gpu" ? ", or ask 'tilecl doctor' why" : "");
}

std::vector<Description> matching(const std::vector<Description>& devices, const std::string& word) {
  std::vector<Description> fitting = devices;
  std::erase_if(fitting, [&](const Description& device) { return !matches(device, word); });
  if (fitting.empty()) refuse_choice(devices, word);
  return fitting;
}

/// One of those that are of the first one's kind.
Description in_turn(const std::vector<Description>& sorted, std::size_t turn) {
  return sorted[turn % std::ranges::count(sorted, kind_of(sorted[0]), kind_of)];
}

}  // namespace

std::vector<Description> choose(std::vector<Description> devices, std::string_view setting,
                                std::size_t turn) {
  std::ranges::stable_sort(devices, std::greater{}, strength);
  const std::vector<std::string> words = setting_items(setting);
  if (words.empty()) return {in_turn(devices, turn)};
  if (words.size() == 1 && words[0] != "all") return {in_turn(matching(devices, words[0]), turn)};

  std::vector<bool> taken(devices.size());
  for (const std::string& word : words) {
    if (word == "all") return devices;
    const auto fits = [&](const Description& device) { return matches(device, word); };
    if (std::ranges::none_of(devices, fits)) refuse_choice(devices, word);
    // A repeated word, as in "gpu,gpu", takes the next device that fits.
    for (std::size_t at = 0; at < devices.size(); ++at) {
      if (taken[at] || !fits(devices[at])) continue;
      taken[at] = true;
      break;
    }
  }
  std::vector<Description> chosen;
  for (std::size_t at = 0; at < devices.size(); ++at) {
    if (taken[at]) chosen.push_back(devices[at]);
  }
  return chosen;
}

}  // namespace tilecl::runtime
