#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <vector>

namespace tilecl::detail {

/// A hash of 128 bits of how an array was written, by which equal nodes are found after their operands are
/// gone. It depends on no address, and so stays valid in a checkpoint.
using Fingerprint = std::array<std::uint64_t, 2>;

class FingerprintBuilder {
 public:
  template <class Plain>
  requires std::is_trivially_copyable_v<Plain> FingerprintBuilder& operator<<(const Plain& value) {
    if (size_ + sizeof(Plain) > bytes_.size()) condense();
    std::memcpy(&bytes_[size_], &value, sizeof(Plain));
    size_ += sizeof(Plain);
    return *this;
  }
  template <class Item>
  FingerprintBuilder& operator<<(const std::vector<Item>& items) {
    *this << items.size();
    for (const Item item : items) *this << item;
    return *this;
  }
  FingerprintBuilder& operator<<(std::string_view text);

  Fingerprint finish() const;

 private:
  /// Makes room, by putting their fingerprint in the place of the bytes so far.
  void condense();

  std::array<char, 256> bytes_;
  std::size_t size_ = 0;
};

}  // namespace tilecl::detail
