#include "host/storage/host_gather.hpp"

#include <algorithm>
#include <cstring>

#include "host/core/types.hpp"

namespace tilecl::detail {
namespace {

/// Skipping less than this in a file costs more than reading it.
constexpr std::int64_t near_bytes = 4096;
constexpr std::int64_t window_bytes = 16 * near_bytes;

/// The bytes of a store that were last looked at.
class Window {
 public:
  /// The bytes from `at` to `needed`. A file is read on up to `wanted`, for the next call.
  const std::byte* show(const runtime::Store& store, std::int64_t at, std::int64_t needed,
                        std::int64_t wanted) {
    if (store.data() != nullptr) return store.data() + at;
    if (&store != store_ || at < start_ || needed > start_ + std::ssize(bytes_)) {
      bytes_.resize(std::max(needed, wanted) - at);
      store.read(at, bytes_);
      store_ = &store;
      start_ = at;
    }
    return bytes_.data() + (at - start_);
  }

 private:
  const runtime::Store* store_ = nullptr;
  std::int64_t start_ = 0;
  std::vector<std::byte> bytes_;
};

template <std::int64_t bytes>
void copy_items(const std::byte* from, std::int64_t stride, std::byte* to, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) std::memcpy(to + i * bytes, from + i * stride * bytes, bytes);
}

void copy_run(const std::byte* from, Axis run, std::int64_t item_bytes, std::byte* to) {
  if (run.stride == 1) {
    std::memcpy(to, from, run.extent * item_bytes);
    return;
  }
  constexpr std::array by_size{copy_items<1>, copy_items<2>, copy_items<4>, copy_items<8>, copy_items<16>};
  by_size.at(std::countr_zero<std::uint64_t>(item_bytes))(from, run.stride, to, run.extent);
}

}  // namespace

HostGather::HostGather(ChunkTable& chunks, Region region, const std::vector<Piece>& pieces)
    : monitor_(chunks.engine().monitor()),
      region_(std::move(region)),
      item_bytes_(item_bytes(chunks.dtype())),
      chunk_items_(chunks.chunk_items()),
      storage_size_(chunks.size()) {
  for (const Piece& piece : pieces) homes_.emplace(piece.chunk, chunks.at(piece.chunk).home());
}

void HostGather::operator()(std::uint64_t at, std::span<std::byte> packed) const {
  const Axis inner = region_.axes.back();
  const std::int64_t step_bytes = inner.stride * item_bytes_;
  const bool rows_are_near =
      region_.axes.size() > 1 && region_.axes[region_.axes.size() - 2].stride * item_bytes_ < near_bytes;
  Window window;
  std::int64_t item = static_cast<std::int64_t>(at) / item_bytes_;
  while (!packed.empty()) {
    // A piece may take a read for every item.
    monitor_.check();
    const std::int64_t address = region_.address(item);
    const std::int64_t within = address % chunk_items_;
    const std::int64_t left_in_chunk = std::min(chunk_items_ - within, storage_size_ - address);
    const runtime::Chunk::Home& home = homes_.at(address / chunk_items_);
    const std::int64_t start = static_cast<std::int64_t>(home.at) + within * item_bytes_;
    const bool in_file = home.store->data() == nullptr;

    std::int64_t count = std::min({inner.extent - item % inner.extent, std::ssize(packed) / item_bytes_,
                                   (left_in_chunk - 1) / inner.stride + 1});
    if (in_file && inner.stride > 1)
      count = std::min(count, step_bytes < near_bytes ? window_bytes / step_bytes : 1);
    if (inner.stride == 1 && !rows_are_near) {
      home.store->read(start, packed.first(count * item_bytes_));
    } else {
      const std::int64_t ahead = rows_are_near ? std::min(window_bytes, left_in_chunk * item_bytes_) : 0;
      copy_run(window.show(*home.store, start, start + (count - 1) * step_bytes + item_bytes_, start + ahead),
               {count, inner.stride}, item_bytes_, packed.data());
    }
    item += count;
    packed = packed.subspan(count * item_bytes_);
  }
}

}  // namespace tilecl::detail
