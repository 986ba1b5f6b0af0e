#include "host/storage/host_items.hpp"

#include <algorithm>

#include "host/core/types.hpp"
#include "host/storage/host_gather.hpp"

namespace tilecl::detail {

void fill_from_host(Storage& storage, const runtime::Fill& source) {
  Engine& engine = storage.chunks().engine();
  if (engine.is_dry()) return;
  ProgressReporter::Pass progress(engine.progress(), storage.size() * item_bytes(storage.dtype()));
  std::uint64_t start = 0;
  for (std::int64_t index = 0; index < storage.chunk_count(); ++index) {
    runtime::Chunk& chunk = storage.chunks().at(index);
    progress.start_tile(static_cast<std::int64_t>(chunk.bytes()));
    engine.host_memory().fill(
        *chunk.new_home(), chunk.bytes(),
        [&](std::uint64_t at, std::span<std::byte> piece) { source(start + at, piece); });
    start += chunk.bytes();
  }
}

runtime::Sink receiver_of(Storage& storage) {
  std::vector<std::shared_ptr<runtime::WritableStore>> stores;
  stores.reserve(storage.chunk_count());
  for (std::int64_t index = 0; index < storage.chunk_count(); ++index)
    stores.push_back(storage.chunks().at(index).new_home());
  const std::uint64_t chunk_bytes = storage.chunk_items() * size_of(storage.dtype());
  return [stores = std::move(stores), chunk_bytes](std::uint64_t at, std::span<const std::byte> piece) {
    while (!piece.empty()) {
      const std::size_t count = std::min(piece.size(), chunk_bytes - at % chunk_bytes);
      stores[at / chunk_bytes]->write(at % chunk_bytes, piece.first(count));
      piece = piece.subspan(count);
      at += count;
    }
  };
}

runtime::Fill reader_of(const Storage& storage) {
  storage.distribution().bring({0, storage.size()});
  const Region all{0, {{storage.size(), 1}}};
  return HostGather(storage.chunks(), all, split_at_chunks(all, storage.chunk_items()));
}

}  // namespace tilecl::detail
