#include "host/io/loading.hpp"

#include <algorithm>

#include "host/engine/engine.hpp"

namespace tilecl::detail {
namespace {

class Decoded : public PackedBytes {
 public:
  Decoded(std::uint64_t size, Decode decode, std::shared_ptr<BlockCache> cache)
      : size_(size), decode_(std::move(decode)), cache_(std::move(cache)) {}

  /// The next member of its stack.
  void precede(const std::shared_ptr<const Decoded>& next) { next_ = next; }

  bool is_warm() const override { return cache_->has(this, 0); }

  void read(std::uint64_t at, std::span<std::byte> bytes) const override { cache_->read(block(), at, bytes); }

 private:
  Block block() const {
    const auto decode = [this](std::span<std::byte> bytes) {
      decode_(
          [&](std::uint64_t at, std::span<const std::byte> piece) { std::ranges::copy(piece, &bytes[at]); });
    };
    const auto next = [this] {
      const std::shared_ptr<const Decoded> member = next_.lock();
      return member ? std::optional(member->block()) : std::nullopt;
    };
    return {this, 0, size_, decode, next};
  }

  std::uint64_t size_;
  Decode decode_;
  std::shared_ptr<BlockCache> cache_;
  std::weak_ptr<const Decoded> next_;
};

class Revisited : public runtime::Store {
 public:
  Revisited(std::uint64_t size, std::shared_ptr<const PackedBytes> packed, runtime::HostMemory& host)
      : size_(size), packed_(std::move(packed)), host_(host) {}

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    source(bytes.size() < size_).read(at, bytes);
  }

 private:
  const runtime::Store& source(bool is_partial) const {
    constexpr int most_cold_reads = 2;
    const std::lock_guard lock(mutex_);
    if (!unpacked_ && is_partial && !packed_->is_warm() && ++cold_reads_ > most_cold_reads) unpack();
    return unpacked_ ? *unpacked_ : static_cast<const runtime::Store&>(*packed_);
  }

  void unpack() const {
    const auto store = host_.allocate(size_);
    std::vector<std::byte> piece;
    for (std::uint64_t at = 0; at < size_; at += piece.size()) {
      piece.resize(std::min<std::uint64_t>(size_ - at, 1 << 24));
      packed_->read(at, piece);
      store->write(at, piece);
    }
    unpacked_ = store;
  }

  std::uint64_t size_;
  std::shared_ptr<const PackedBytes> packed_;
  runtime::HostMemory& host_;
  mutable std::mutex mutex_;
  mutable int cold_reads_ = 0;
  mutable std::shared_ptr<const runtime::Store> unpacked_;
};

}  // namespace

std::shared_ptr<const runtime::Store> Loading::kept_if_revisited(
    std::uint64_t size, std::shared_ptr<const PackedBytes> bytes) const {
  if (!is_stacked || engine.is_dry()) return bytes;
  return std::make_shared<Revisited>(size, std::move(bytes), engine.host_memory());
}

void Recent::keep(std::shared_ptr<const void> thing) {
  // What is pushed out may take other locks as it goes, and so outlives this one.
  const std::lock_guard lock(mutex_);
  things_.at(next_++ % things_.size()).swap(thing);
}

std::shared_ptr<const runtime::Store> Loading::decoded(std::uint64_t bytes, Decode decode) const {
  if (is_stacked || engine.is_dry() || bytes == 0) {
    const auto member = std::make_shared<Decoded>(bytes, std::move(decode), blocks);
    if (last_decoded) static_cast<Decoded&>(*last_decoded).precede(member);
    last_decoded = member;
    return kept_if_revisited(bytes, member);
  }
  auto store = engine.host_memory().allocate(bytes);
  ProgressReporter::Pass progress(engine.progress(), static_cast<std::int64_t>(bytes));
  decode([&](std::uint64_t at, std::span<const std::byte> piece) {
    progress.start_tile(std::ssize(piece));
    store->write(at, piece);
  });
  return store;
}

}  // namespace tilecl::detail
