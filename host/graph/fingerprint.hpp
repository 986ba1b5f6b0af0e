#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace tilecl::detail {

/// A hash of 128 bits of how an array was written, by which equal nodes are found after their operands are
/// gone.
using Fingerprint = std::array<std::uint64_t, 2>;

class FingerprintBuilder {
 public:
  FingerprintBuilder() { bytes_.reserve(128); }

  template <class Plain>
  requires std::is_trivially_copyable_v<Plain> FingerprintBuilder& operator<<(const Plain& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof(Plain));
    return *this;
  }
  template <class Item>
  FingerprintBuilder& operator<<(const std::vector<Item>& items) {
    *this << items.size();
    for (const Item item : items) *this << item;
    return *this;
  }

  Fingerprint finish() const;

 private:
  std::string bytes_;
};

}  // namespace tilecl::detail
