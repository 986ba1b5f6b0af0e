#include "host/driver/downloads.hpp"

namespace tilecl::detail {

void Downloads::add(runtime::Device& device, const runtime::Buffer& buffer, Region region,
                    std::int64_t item_bytes, const runtime::Sink& sink) {
  const std::int64_t bytes = region.size() * item_bytes;
  const auto unpack = [region = std::move(region), item_bytes, &sink](std::uint64_t at,
                                                                      std::span<const std::byte> piece) {
    const Axis inner = region.axes.back();
    const std::int64_t run = inner.stride == 1 ? inner.extent : 1;
    for (std::int64_t item = static_cast<std::int64_t>(at) / item_bytes; !piece.empty();) {
      const std::int64_t count = std::min(run - item % run, std::ssize(piece) / item_bytes);
      sink(region.address(item) * item_bytes, piece.first(count * item_bytes));
      piece = piece.subspan(count * item_bytes);
      item += count;
    }
  };
  queues_[&device].push_back({buffer, device.download(buffer, 0, bytes, unpack)});
  wait_until(queues_[&device], most_);
}

void Downloads::finish() {
  for (auto& entry : queues_) wait_until(entry.second, 0);
}

void Downloads::wait_until(std::list<Download>& queue, std::size_t left) {
  for (; queue.size() > left; queue.pop_front()) queue.front().transfer->wait();
}

}  // namespace tilecl::detail
