#include "runtime/device/cards.hpp"

#include <algorithm>
#include <functional>

namespace tilecl::runtime {
namespace {

bool has_same_address(const Description& one, const Description& other) {
  if (!one.address || !other.address) return false;
  const BusAddress& a = *one.address;
  const BusAddress& b = *other.address;
  return a.bus == b.bus && a.device == b.device && a.function == b.function &&
         (!a.domain || !b.domain || a.domain == b.domain);
}

/// Where a driver gives no address, two platforms more likely show one card than each a card of its own.
bool looks_alike(const Description& one, const Description& other) {
  return (!one.address || !other.address) && one.vendor != Vendor::other &&
         one.shares_host_memory == other.shares_host_memory;
}

/// The devices of one platform are never one card, even at one address: they may be its partitions.
bool may_join(const Card& card, const Description& device) {
  return device.type == DeviceType::gpu && card[0].type == device.type && card[0].vendor == device.vendor &&
         std::ranges::count(card, device.platform_number, &Description::platform_number) == 0;
}

}  // namespace

std::vector<Card> cards_of(std::vector<Description> devices) {
  std::erase_if(devices, [](const Description& device) { return !device.defect.empty(); });
  std::ranges::stable_sort(devices, std::greater{}, &Description::has_own_driver);
  std::vector<Card> cards;
  for (const Description& device : devices) {
    const auto card_by = [&](auto is_same) {
      return std::ranges::find_if(
          cards, [&](const Card& card) { return may_join(card, device) && is_same(card[0], device); });
    };
    auto card = card_by(has_same_address);
    if (card == cards.end()) card = card_by(looks_alike);
    (card == cards.end() ? cards.emplace_back() : *card).push_back(device);
  }
  std::ranges::sort(cards, {}, [](const Card& card) { return card[0].index; });
  return cards;
}

}  // namespace tilecl::runtime
