#include "host/io/block_cache.hpp"

#include <algorithm>
#include <thread>
#include <tilecl/error.hpp>

namespace tilecl::detail {
namespace {

/// Two for each thread, as far as they fit 256 MiB, but at least four.
std::size_t most_kept(const Block& block) {
  static const std::uint64_t threads = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
  return std::clamp<std::uint64_t>((256 << 20) / block.size, 4, 2 * threads + 2);
}

std::vector<std::byte> bytes_of(const Block& block) {
  std::vector<std::byte> bytes(block.size);
  block.decode(bytes);
  return bytes;
}

}  // namespace

std::shared_ptr<BlockCache::Entry> BlockCache::find(const void* owner, std::uint64_t place) const {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(
      entries_, [&](const auto& entry) { return entry->owner == owner && entry->place == place; });
  return found != entries_.end() ? *found : nullptr;
}

std::shared_ptr<BlockCache::Entry> BlockCache::entry_for(const Block& block) {
  const std::lock_guard lock(mutex_);
  if (std::shared_ptr<Entry> entry = find(block.owner, block.place)) return entry;
  while (entries_.size() >= most_kept(block)) entries_.pop_front();
  const auto& entry = entries_.emplace_back(std::make_shared<Entry>());
  entry->owner = block.owner;
  entry->place = block.place;
  return entry;
}

void BlockCache::decode_one_after(const Block& block) {
  std::optional<Block> later = block.next();
  for (std::size_t left = most_kept(block) / 2; later && later->size > 0 && left > 0; --left) {
    const std::shared_ptr<Entry> entry = entry_for(*later);
    if (const std::unique_lock lock(entry->mutex, std::try_to_lock); lock && entry->bytes.empty()) {
      try {
        entry->bytes = bytes_of(*later);
      } catch (const Error&) {
        // Nobody may want that block, and a read that does will meet the error itself.
        entry->bytes.clear();
      }
      return;
    }
    later = later->next();
  }
}

void BlockCache::read(const Block& block, std::uint64_t at, std::span<std::byte> bytes) {
  if (bytes.empty()) return;
  if (bytes.size() == block.size && !has(block.owner, block.place)) return block.decode(bytes);
  const std::shared_ptr<Entry> entry = entry_for(block);
  std::unique_lock lock(entry->mutex, std::try_to_lock);
  if (!lock) {
    decode_one_after(block);
    lock.lock();
  }
  if (entry->bytes.empty()) entry->bytes = bytes_of(block);
  // Once decoded, the bytes never change.
  lock.unlock();
  std::copy_n(&entry->bytes[at], bytes.size(), bytes.begin());
}

}  // namespace tilecl::detail
