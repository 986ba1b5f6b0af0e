#include "runtime/chunk.hpp"

#include <algorithm>

namespace tilecl::runtime {

Chunk::Chunk(HostMemory& host, std::size_t bytes, Home home, bool streams)
    : host_(host), bytes_(bytes), streams_(streams), home_(std::move(home)) {}

Chunk::~Chunk() {
  saving_.reset();
  while (!copies_.empty()) drop(copies_.begin());
}

bool Chunk::is_on(const Device& device) const {
  return std::ranges::count(copies_, &device, &Copy::device) > 0;
}

Chunk::Copies::iterator Chunk::copy_on(const Device& device) {
  return std::ranges::find(copies_, &device, &Copy::device);
}

Chunk::Copy& Chunk::adopt(Device& device, Buffer buffer) {
  const auto evict = [this, &device] {
    home();
    drop(copy_on(device));
  };
  Evictables& evictables = device.evictables();
  evictables.push_back({std::move(buffer), [this] { save_ahead(); }, evict, streams_});
  return copies_.emplace_back(Copy{&device, std::prev(evictables.end())});
}

void Chunk::drop(Copies::iterator copy) {
  copy->loading.reset();
  copy->device->evictables().erase(copy->evictable);
  copies_.erase(copy);
}

void Chunk::start_copy(Device& device, bool may_borrow) {
  if (!home_.store && copies_.empty()) {
    adopt(device, device.allocate(bytes_));
    return;
  }
  const Home source = home();
  const std::byte* memory = source.store->data();
  const bool is_whole_pages = memory != nullptr && bytes_ >= page_bytes &&
                              reinterpret_cast<std::uintptr_t>(memory + source.at) % page_bytes == 0;
  const Description& description = device.description();
  if (may_borrow && description.shares_host_memory && !description.is_guarded && is_whole_pages) {
    adopt(device, device.borrow({source.store, memory + source.at}, bytes_)).is_borrowed = true;
    return;
  }
  const Buffer buffer = device.allocate(bytes_);
  auto loading = device.upload(buffer, 0, bytes_, [source](std::uint64_t at, std::span<std::byte> piece) {
    source.store->read(source.at + at, piece);
  });
  adopt(device, buffer).loading = std::move(loading);
}

bool Chunk::finish_copy(Device& device, bool may_fail) {
  const auto copy = copy_on(device);
  if (copy == copies_.end()) return false;
  try {
    if (const auto loading = std::move(copy->loading)) loading->wait();
    return true;
  } catch (...) {
    drop(copy);
    if (!may_fail) throw;
    return false;
  }
}

Buffer Chunk::lease(Device& device, bool may_borrow) {
  if (!finish_copy(device, true)) {
    start_copy(device, may_borrow);
    finish_copy(device, false);
  }
  const Evictables::iterator evictable = copy_on(device)->evictable;
  evictable->awaited = false;
  device.evictables().splice(device.evictables().end(), device.evictables(), evictable);
  return evictable->buffer;
}

Buffer Chunk::read_on(Device& device) { return lease(device, true); }

Buffer Chunk::write_on(Device& device) {
  if (is_on(device) && copy_on(device)->is_borrowed) drop(copy_on(device));
  Buffer buffer = lease(device, false);
  saving_.reset();
  next_home_.reset();
  home_ = {};
  while (copies_.size() > 1) drop(copies_.begin() + (copies_.front().device == &device ? 1 : 0));
  return buffer;
}

void Chunk::load_ahead(Device& device) {
  if (!home_.store && !is_on(device)) return save_ahead();
  if (!is_on(device)) start_copy(device, true);
  copy_on(device)->evictable->awaited = true;
}

void Chunk::save_ahead() {
  if (home_.store || saving_) return;
  next_home_ = host_.allocate(bytes_);
  if (copies_.empty()) return;
  // Without a home there is exactly one copy.
  saving_ = copies_.front().device->download(
      copies_.front().evictable->buffer, 0, bytes_,
      [store = next_home_](std::uint64_t at, std::span<const std::byte> piece) { store->write(at, piece); });
}

const Chunk::Home& Chunk::home() {
  for (bool may_fail = saving_ != nullptr; !home_.store; may_fail = false) {
    save_ahead();
    try {
      if (const auto saving = std::move(saving_)) saving->wait();
      home_ = {std::move(next_home_), 0};
    } catch (...) {
      next_home_.reset();
      if (!may_fail) throw;
    }
  }
  return home_;
}

std::shared_ptr<WritableStore> Chunk::new_home() {
  std::shared_ptr<WritableStore> store = host_.allocate(bytes_);
  home_ = {store, 0};
  return store;
}

void Chunk::read(std::uint64_t at, std::uint64_t bytes, const Sink& sink) {
  if (!home_.store && !copies_.empty()) {
    copies_.front().device->download(copies_.front().evictable->buffer, at, bytes, sink)->wait();
    return;
  }
  const Home& source = home();
  host_.read(*source.store, source.at + at, bytes, sink);
}

std::shared_ptr<Chunk> Chunk::clone(Device& device) {
  if (!is_on(device) || bytes_ > device.limits().memory / 3)
    return std::make_shared<Chunk>(host_, bytes_, home(), streams_);
  const Buffer original = read_on(device);
  auto twin = std::make_shared<Chunk>(host_, bytes_, Home{}, streams_);
  device.copy(original, 0, twin->write_on(device), 0, bytes_);
  return twin;
}

}  // namespace tilecl::runtime
