#include "runtime/device/choice.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <set>
#include <tuple>

#include "runtime/base/error.hpp"
#include "runtime/base/text.hpp"
#include "runtime/device/cards.hpp"

namespace tilecl::runtime {
namespace {

auto kind_of(const Description& device) {
  return std::pair(device.type == DeviceType::gpu, !device.shares_host_memory);
}
auto strength(const Card& card) { return std::pair(kind_of(card[0]), card[0].cycles_per_second()); }

bool matches(const Description& device, const std::string& word) {
  if (word.empty() || word == "all") return true;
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

void check_fits(const std::vector<Description>& devices, const std::string& word) {
  std::vector<std::string> names;
  std::vector<std::string> defects;
  for (const Description& device : devices) {
    if (device.defect.empty() && matches(device, word)) return;
    if (device.defect.empty()) names.push_back(fmt::format("{}: {}", device.index, device.name));
    if (matches(device, word)) defects.push_back(left_out_text(device));
  }
  if (!defects.empty()) {
    fail(Blame::machine, "{}. {}sk 'tilecl doctor' for a remedy", fmt::join(defects, "; "),
         names.empty() ? "A" : fmt::format("Choose one of {}, or a", fmt::join(names, ", ")));
  }
  fail(word == "gpu" || word == "cpu" ? Blame::machine : Blame::request,
       "no OpenCL device matches '{}'; choose one of {}{}", word, fmt::join(names, ", "),
       word == "gpu" ? ", or ask 'tilecl doctor' why" : "");
}

/// The card under the best of its drivers that fit the word, or null.
const Description* fitting(const Card& card, const std::string& word) {
  const auto found =
      std::ranges::find_if(card, [&](const Description& device) { return matches(device, word); });
  return found == card.end() ? nullptr : &*found;
}

std::vector<Description> matching(const std::vector<Card>& cards, const std::string& word) {
  std::vector<Description> devices;
  for (const Card& card : cards) {
    if (const Description* device = fitting(card, word)) devices.push_back(*device);
  }
  return devices;
}

/// A repeated word, as in "gpu,gpu", takes the next card that fits. Only an index takes a card once more.
std::vector<Description> one_for_each(const std::vector<Card>& cards, const std::vector<std::string>& words) {
  std::vector<Card> taken(cards.size());
  for (const std::string& word : words) {
    for (std::size_t at = 0; at < cards.size(); ++at) {
      const Description* device = fitting(cards[at], word);
      if (device == nullptr || (!taken[at].empty() && word != std::to_string(device->index))) continue;
      if (std::ranges::count(taken[at], device->index, &Description::index) == 0)
        taken[at].push_back(*device);
      break;
    }
  }
  std::vector<Description> chosen;
  for (const Card& card : taken) chosen.insert(chosen.end(), card.begin(), card.end());
  return chosen;
}

bool are_all_alike(const std::vector<Description>& devices) {
  std::set<std::tuple<std::string, std::string, std::string>> kinds;
  for (const Description& device : devices) {
    if (device.defect.empty()) kinds.emplace(device.platform, device.driver, device.name);
  }
  return kinds.size() == 1;
}

/// One of those that are of the first one's kind.
Description in_turn(const std::vector<Description>& sorted, std::size_t turn) {
  return sorted[turn % std::ranges::count(sorted, kind_of(sorted[0]), kind_of)];
}

}  // namespace

std::vector<Description> choose(const std::vector<Description>& devices, std::string_view setting,
                                std::size_t turn) {
  std::vector<Card> cards = cards_of(devices);
  std::ranges::stable_sort(cards, std::greater{}, strength);
  std::vector<std::string> words = setting_items(setting);
  if (words.empty()) words.emplace_back();
  for (const std::string& word : words) {
    check_fits(devices, word);
    if (word == "all") return matching(cards, word);
  }
  if (words.size() == 1) return {in_turn(matching(cards, words[0]), turn)};
  return one_for_each(cards, words);
}

std::vector<Description> choose_working(std::vector<Description>& devices, std::string_view setting,
                                        std::size_t turn, const DeviceTrial& trial, const Notify& notify) {
  if (are_all_alike(devices)) return choose(devices, setting, turn);
  std::vector<std::string> failures;
  while (true) {
    std::vector<Description> chosen = choose(devices, setting, turn);
    const std::size_t earlier = failures.size();
    for (const Description& device : chosen) {
      Description& known = *std::ranges::find(devices, device.index, &Description::index);
      known.defect = trial(device);
      if (!known.defect.empty()) failures.push_back(left_out_text(known));
    }
    if (failures.size() > earlier) continue;
    // Had the choice failed, its error would have named them.
    std::ranges::for_each(failures, notify);
    return chosen;
  }
}

void try_all(std::vector<Description>& devices, const DeviceTrial& trial) {
  if (are_all_alike(devices)) return;
  for (Description& device : devices) {
    if (device.defect.empty()) device.defect = trial(device);
  }
}

std::vector<Description> listed(const std::vector<Description>& devices, std::string_view setting,
                                const Notify& notify) {
  for (const Description& device : devices) {
    if (!device.defect.empty()) notify(left_out_text(device));
  }
  const std::vector<std::string> words = setting_items(setting);
  std::vector<Description> shown;
  for (const Card& card : cards_of(devices)) {
    const auto is_named = [&](const Description& device) {
      return std::ranges::any_of(words,
                                 [&](const std::string& word) { return fitting(card, word) == &device; });
    };
    const bool has_named = std::ranges::any_of(card, is_named);
    for (const Description& device : card) {
      if (has_named ? is_named(device) : &device == card.data()) {
        shown.push_back(device);
      } else {
        notify(fmt::format("the card {} is listed once; under {} it is device {}", device.name,
                           device.platform, device.index));
      }
    }
  }
  std::ranges::sort(shown, {}, &Description::index);
  return shown;
}

std::string left_out_text(const Description& device) {
  return fmt::format("device {}, {} under {}, is left out: {}", device.index, device.name, device.platform,
                     device.defect);
}

}  // namespace tilecl::runtime
