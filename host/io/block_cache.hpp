#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

namespace tilecl::detail {

/// Bytes that can only be decoded whole, such as a stack's image or a TIFF's strip.
struct Block {
  const void* owner = nullptr;
  std::uint64_t place = 0;  ///< Tells it from its owner's others.
  std::uint64_t size = 0;
  std::function<void(std::span<std::byte>)> decode{};
  std::function<std::optional<Block>()> next{};
};

/// Keeps the last few blocks that were read in part, for the reads that follow. Any thread may use it.
class BlockCache {
 public:
  /// While another thread decodes the block, this one decodes a later block instead of waiting. So threads
  /// work side by side even if a block is larger than the pieces that they read.
  void read(const Block& block, std::uint64_t at, std::span<std::byte> bytes);

  bool has(const void* owner, std::uint64_t place) const { return find(owner, place) != nullptr; }

 private:
  struct Entry {
    const void* owner = nullptr;
    std::uint64_t place = 0;
    std::mutex mutex{};
    std::vector<std::byte> bytes{};  ///< Empty until it is decoded.
  };

  std::shared_ptr<Entry> find(const void* owner, std::uint64_t place) const;
  std::shared_ptr<Entry> entry_for(const Block& block);
  void decode_one_after(const Block& block);

  mutable std::recursive_mutex mutex_;
  std::deque<std::shared_ptr<Entry>> entries_;
};

}  // namespace tilecl::detail
