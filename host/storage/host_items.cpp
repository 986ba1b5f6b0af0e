#include "host/storage/host_items.hpp"

#include <algorithm>

#include "host/core/types.hpp"
#include "host/storage/host_gather.hpp"

namespace tilecl::detail {

namespace {

/// The device to which new items can go at once, which spares their copy in host memory. They must not crowd
/// it.
runtime::Device* device_with_room(const Engine& engine, std::uint64_t bytes) {
  if (engine.devices().size() > 1 || engine.ranks() != nullptr) return nullptr;
  runtime::Device& device = *engine.devices().front();
  const bool has_room = device.counters().peak_bytes + bytes <= device.limits().memory / 2;
  return has_room && !device.description().shares_host_memory ? &device : nullptr;
}

}  // namespace

void fill_from_host(Storage& storage, const runtime::Fill& source) {
  Engine& engine = storage.chunks().engine();
  if (engine.is_dry()) return;
  ProgressReporter::Pass progress(engine.progress(), storage.size() * item_bytes(storage.dtype()));
  runtime::Device* device = device_with_room(engine, storage.size() * item_bytes(storage.dtype()));
  std::uint64_t start = 0;
  for (std::int64_t index = 0; index < storage.chunk_count(); ++index) {
    runtime::Chunk& chunk = storage.chunks().at(index);
    progress.start_tile(static_cast<std::int64_t>(chunk.bytes()));
    const runtime::Fill part = [&](std::uint64_t at, std::span<std::byte> piece) {
      source(start + at, piece);
    };
    if (device != nullptr) {
      const runtime::Buffer buffer = chunk.write_on(*device);
      device->upload(buffer, 0, chunk.bytes(), part)->wait();
    } else {
      engine.host_memory().fill(*chunk.new_home(), chunk.bytes(), part);
    }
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
