#include "runtime/chunk.hpp"

#include <algorithm>

namespace tilecl::runtime {

Chunk::~Chunk() {
  for (const Copy& copy : copies_) copy.device->tenants().erase(copy.tenant);
}

bool Chunk::is_on(const Device& device) const {
  return std::ranges::find(copies_, &device, &Copy::device) != copies_.end();
}

Buffer Chunk::read_on(Device& device) {
  if (const auto copy = std::ranges::find(copies_, &device, &Copy::device); copy != copies_.end()) {
    device.tenants().splice(device.tenants().end(), device.tenants(), copy->tenant);
    return copy->tenant->buffer;
  }
  Buffer buffer = device.allocate(bytes_);
  if (home_.store || !copies_.empty()) {
    const Home& source = home();
    device.upload(buffer, 0, bytes_, [&](std::uint64_t at, std::span<std::byte> piece) {
      source.store->read(source.at + at, piece);
    });
  }
  adopt(device, buffer);
  return buffer;
}

Buffer Chunk::write_on(Device& device) {
  Buffer buffer = read_on(device);
  home_ = {};
  std::erase_if(copies_, [&](const Copy& copy) {
    if (copy.device != &device) copy.device->tenants().erase(copy.tenant);
    return copy.device != &device;
  });
  return buffer;
}

void Chunk::fill(const Fill& source) {
  const std::shared_ptr<WritableStore> store = memory_store(bytes_);
  store->fill(source);
  home_ = {store, 0};
}

const Chunk::Home& Chunk::home() {
  if (home_.store) return home_;
  const std::shared_ptr<WritableStore> store = memory_store(bytes_);
  if (!copies_.empty()) {
    read(0, bytes_, [&](std::uint64_t at, std::span<const std::byte> piece) { store->write(at, piece); });
  }
  home_ = {store, 0};
  return home_;
}

void Chunk::read(std::uint64_t at, std::uint64_t bytes, const Drain& drain) {
  if (home_.store && home_.store->data() != nullptr) {
    drain(0, {home_.store->data() + home_.at + at, bytes});
  } else if (!copies_.empty()) {
    copies_.front().device->download(copies_.front().tenant->buffer, at, bytes, drain);
  } else {
    std::vector<std::byte> room(std::min<std::uint64_t>(bytes, std::uint64_t{4} << 20));
    for (std::uint64_t done = 0; done < bytes; done += room.size()) {
      const std::span piece(room.data(), std::min(room.size(), bytes - done));
      home().store->read(home_.at + at + done, piece);
      drain(done, piece);
    }
  }
}

std::shared_ptr<Chunk> Chunk::clone(Device& device) {
  if (!is_on(device)) return std::make_shared<Chunk>(bytes_, home());
  const Buffer original = read_on(device);
  auto twin = std::make_shared<Chunk>(bytes_, Home{});
  device.copy(original, 0, twin->write_on(device), 0, bytes_);
  return twin;
}

void Chunk::adopt(Device& device, const Buffer& buffer) {
  Tenants& tenants = device.tenants();
  copies_.push_back({&device, tenants.insert(tenants.end(), {buffer, [this, &device] { evict(device); }})});
}

void Chunk::evict(Device& device) {
  if (copies_.size() == 1) home();
  const auto copy = std::ranges::find(copies_, &device, &Copy::device);
  device.tenants().erase(copy->tenant);
  copies_.erase(copy);
}

}  // namespace tilecl::runtime
