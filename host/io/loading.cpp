#include "host/io/loading.hpp"

#include <algorithm>

#include "host/array/engine.hpp"

namespace tilecl::detail {
namespace {

class Decoded : public runtime::Store {
 public:
  Decoded(std::uint64_t size, Decode decode, std::shared_ptr<Recent> recent)
      : size_(size), decode_(std::move(decode)), recent_(std::move(recent)) {}

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    if (bytes.size() == size_) return decode_into(bytes);
    std::ranges::copy(std::span(*all()).subspan(at, bytes.size()), bytes.begin());
  }

 private:
  void decode_into(std::span<std::byte> bytes) const {
    decode_(
        [&](std::uint64_t at, std::span<const std::byte> piece) { std::ranges::copy(piece, &bytes[at]); });
  }

  std::shared_ptr<std::vector<std::byte>> all() const {
    const std::lock_guard lock(mutex_);
    auto bytes = kept_.lock();
    if (!bytes) {
      bytes = std::make_shared<std::vector<std::byte>>(size_);
      decode_into(*bytes);
      kept_ = bytes;
      recent_->keep(bytes);
    }
    return bytes;
  }

  std::uint64_t size_;
  Decode decode_;
  std::shared_ptr<Recent> recent_;
  mutable std::mutex mutex_;
  mutable std::weak_ptr<std::vector<std::byte>> kept_;
};

}  // namespace

void Recent::keep(std::shared_ptr<const void> thing) {
  // What is pushed out may take other locks as it goes, and so outlives this one.
  const std::lock_guard lock(mutex_);
  things_.at(next_++ % things_.size()).swap(thing);
}

std::shared_ptr<const runtime::Store> Loading::decoded(std::uint64_t bytes, Decode decode) const {
  if (is_stacked || engine.is_dry() || bytes == 0)
    return std::make_shared<Decoded>(bytes, std::move(decode), members);
  auto store = engine.host_memory().allocate(bytes);
  ProgressReporter::Pass progress(engine.progress(), static_cast<std::int64_t>(bytes));
  decode([&](std::uint64_t at, std::span<const std::byte> piece) {
    progress.start_tile(std::ssize(piece));
    store->write(at, piece);
  });
  return store;
}

}  // namespace tilecl::detail
