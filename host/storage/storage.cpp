#include "host/storage/storage.hpp"

#include <algorithm>
#include <tuple>

#include "host/cluster/ranks.hpp"
#include "host/core/types.hpp"
#include "runtime/device/process.hpp"

namespace tilecl::detail {
namespace {

class InvalidStore : public runtime::Store {
  void read(std::uint64_t /*at*/, std::span<std::byte> /*bytes*/) const override {
    refuse("this array was lost when an assignment or a kernel failed halfway through it; compute it again");
  }
};

}  // namespace

Storage::Storage(std::shared_ptr<Engine> engine, DType dtype, std::int64_t size,
                 const std::shared_ptr<const runtime::Store>& home)
    : engine_(std::move(engine)), dtype_(dtype), size_(size), chunk_items_(engine_->chunk_items(dtype)) {
  if (!home) engine_->check_capacity(size, dtype);
  if (!engine_->is_dry()) make_chunks(home);
  register_shared();
}

Storage::Storage(std::shared_ptr<Engine> engine, DType dtype, std::int64_t size, Reserved /*tag*/)
    : engine_(std::move(engine)), dtype_(dtype), size_(size), chunk_items_(engine_->chunk_items(dtype)) {
  make_chunks(nullptr);
  register_shared();
}

Storage::Storage(std::shared_ptr<Engine> engine, DType dtype, std::int64_t size,
                 const runtime::Buffer& foreign, runtime::ForeignUse use)
    : engine_(std::move(engine)), dtype_(dtype), size_(size), chunk_items_(engine_->chunk_items(dtype)) {
  const auto chunk_in = [&](const runtime::Buffer& buffer, std::int64_t items) {
    auto chunk = std::make_shared<runtime::Chunk>(engine_->host_memory(), items * size_of(dtype),
                                                  *engine_->devices().front(), foreign_.emplace_back(buffer));
    if (use == runtime::ForeignUse::read) read_only_.push_back(chunk);
    return chunk;
  };
  if (chunk_count() == 1) {
    chunks_.push_back(chunk_in(foreign, size));
    return;
  }
  whole_ = chunk_in(foreign, size);
  for (std::int64_t index = 0; index < chunk_count(); ++index) {
    const auto [begin, end] = interval_of_chunk(index);
    chunks_.push_back(
        chunk_in(foreign_part(foreign, begin * size_of(dtype), (end - begin) * size_of(dtype)), end - begin));
  }
}

Storage::Storage(const Storage& other)
    : engine_(other.engine_),
      dtype_(other.dtype_),
      size_(other.size_),
      chunk_items_(other.chunk_items_),
      writes_(other.writes_),
      chunks_(other.chunks_),
      whole_(other.whole_),
      distribution_(other.distribution_),
      foreign_(other.foreign_),
      read_only_(other.read_only_) {
  register_shared();
}

Storage::~Storage() {
  if (runtime::is_forked()) {
    // Releasing them would call the driver, and take their blocks out of the parent's spill file.
    runtime::abandon(new (std::nothrow) std::tuple(std::move(chunks_), std::move(whole_), std::move(foreign_),
                                                   std::move(read_only_)));
    return;
  }
  engine_->locked([&] {
    if (distribution_) engine_->ranks()->unregister_shared(distribution_->id, *this);
    chunks_.clear();
    whole_.reset();
    read_only_.clear();
  });
}

void Storage::make_chunks(const std::shared_ptr<const runtime::Store>& home) const {
  constexpr std::int64_t most_chunks = std::int64_t{1} << 24;
  if (size_ / chunk_items_ > most_chunks) {
    refuse("storing {} items of {} passes the limit of 2**24 buffers; reduce or slice the array first", size_,
           name_of(dtype_));
  }
  for (std::int64_t index = 0; index < chunk_count(); ++index)
    chunks_.push_back(new_chunk(index, {home, index * chunk_items_ * size_of(dtype_)}));
}

std::shared_ptr<runtime::Chunk> Storage::new_chunk(std::int64_t index, runtime::Chunk::Home home) const {
  const auto [begin, end] = interval_of_chunk(index);
  const bool streams = size_ * item_bytes(dtype_) > engine_->resident_bytes();
  return std::make_shared<runtime::Chunk>(engine_->host_memory(), (end - begin) * size_of(dtype_),
                                          std::move(home), streams);
}

runtime::Chunk& Storage::chunk(std::int64_t index) const {
  bring(interval_of_chunk(index));
  return held_chunk(index);
}

bool Storage::may_overlap(const Storage& other) const {
  return !foreign_.empty() && !other.foreign_.empty() &&
         share_memory(foreign_.front(), other.foreign_.front());
}

runtime::Chunk& Storage::held_chunk(std::int64_t index) const {
  restore_chunks();
  return *chunks_[index];
}

runtime::Buffer Storage::write_on(std::int64_t index, runtime::Device& device) {
  bring(interval_of_chunk(index));
  claim(interval_of_chunk(index));
  return write_claimed_on(index, device);
}

runtime::Buffer Storage::write_claimed_on(std::int64_t index, runtime::Device& device) {
  restore_chunks();
  whole_.reset();
  std::shared_ptr<runtime::Chunk>& chunk = chunks_[index];
  if (chunk.use_count() > 1) chunk = chunk->clone(device);
  runtime::Buffer buffer = chunk->write_on(device);
  ++writes_;
  return buffer;
}

void Storage::join_chunks(runtime::Device& device) {
  bring({0, size_});
  const std::uint64_t chunk_bytes = chunk_items_ * size_of(dtype_);
  auto whole = std::make_shared<runtime::Chunk>(engine_->host_memory(), size_ * size_of(dtype_));
  const runtime::Buffer buffer = whole->write_on(device);
  std::uint64_t start = 0;
  for (const auto& chunk : chunks_) {
    if (chunk->is_on(device)) {
      device.copy(chunk->read_on(device), 0, buffer, start, chunk->bytes());
    } else if (!chunk->is_unwritten()) {
      device
          .upload(buffer, start, chunk->bytes(),
                  [home = chunk->home()](std::uint64_t at, std::span<std::byte> piece) {
                    home.store->read(home.at + at, piece);
                  })
          ->wait();
    }
    start += chunk_bytes;
  }
  whole_ = std::move(whole);
}

runtime::Buffer Storage::read_whole(runtime::Device& device) {
  if (chunk_count() == 1) return chunk(0).read_on(device);
  if (!whole_) join_chunks(device);
  return whole_->read_on(device);
}

runtime::Buffer Storage::write_whole(runtime::Device& device) {
  if (chunk_count() == 1) return write_on(0, device);
  if (!whole_) join_chunks(device);
  claim(Interval{0, size_});
  if (whole_.use_count() > 1) whole_ = whole_->clone(device);
  runtime::Buffer buffer = whole_->write_on(device);
  chunks_.clear();
  return buffer;
}

void Storage::restore_chunks() const {
  if (!whole_ || !chunks_.empty()) return;
  const auto& devices = engine_->devices();
  const auto holder =
      std::ranges::find_if(devices, [&](const auto& device) { return whole_->is_on(*device); });
  if (holder == devices.end() || whole_->bytes() > (*holder)->limits().memory / 3)
    return make_chunks(whole_->home().store);
  try {
    make_chunks(nullptr);
    const runtime::Buffer buffer = whole_->read_on(**holder);
    std::uint64_t start = 0;
    for (const auto& chunk : chunks_) {
      (*holder)->copy(buffer, start, chunk->write_on(**holder), 0, chunk->bytes());
      start += chunk->bytes();
    }
  } catch (...) {
    chunks_.clear();
    throw;
  }
}

void Storage::leave_devices() {
  for (std::int64_t index = 0; index < chunk_count(); ++index) {
    if (runtime::Chunk& chunk = held_chunk(index); !chunk.is_unwritten())
      chunks_[index] = new_chunk(index, chunk.home());
  }
  whole_.reset();
}

void Storage::fill(const runtime::Fill& source) {
  ProgressReporter::Pass progress(engine_->progress(), size_ * item_bytes(dtype_));
  std::uint64_t start = 0;
  for (const auto& chunk : chunks_) {
    progress.start_tile(static_cast<std::int64_t>(chunk->bytes()));
    engine_->host_memory().fill(
        *chunk->new_home(), chunk->bytes(),
        [&](std::uint64_t at, std::span<std::byte> piece) { source(start + at, piece); });
    start += chunk->bytes();
  }
}

runtime::Sink Storage::receiver() {
  std::vector<std::shared_ptr<runtime::WritableStore>> stores;
  stores.reserve(chunks_.size());
  for (const auto& chunk : chunks_) stores.push_back(chunk->new_home());
  const std::uint64_t chunk_bytes = chunk_items_ * size_of(dtype_);
  return [stores = std::move(stores), chunk_bytes](std::uint64_t at, std::span<const std::byte> piece) {
    while (!piece.empty()) {
      const std::size_t count = std::min(piece.size(), chunk_bytes - at % chunk_bytes);
      stores[at / chunk_bytes]->write(at % chunk_bytes, piece.first(count));
      piece = piece.subspan(count);
      at += count;
    }
  };
}

void Storage::read_held(std::int64_t first, std::int64_t count, const runtime::Sink& sink) const {
  const std::uint64_t bytes = size_of(dtype_);
  if (chunks_.empty()) return whole_->read(first * bytes, count * bytes, sink);
  ProgressReporter::Pass progress(engine_->progress(), count);
  for (std::int64_t done = 0; done < count;) {
    const std::int64_t within = (first + done) % chunk_items_;
    const std::int64_t items = std::min(count - done, chunk_items_ - within);
    progress.start_tile(items);
    held_chunk((first + done) / chunk_items_)
        .read(within * bytes, items * bytes,
              [&](std::uint64_t at, std::span<const std::byte> piece) { sink(done * bytes + at, piece); });
    done += items;
  }
}

void Storage::invalidate() {
  if (distribution_) distribution_->missing = {};
  whole_.reset();
  chunks_.clear();
  make_chunks(std::make_shared<InvalidStore>());
}

TileOperand tile_operand(const Storage& storage, const Layout& layout) {
  storage.restore_chunks();
  return {&layout, item_bytes(storage.dtype()), storage.chunk_count() > 1 ? storage.chunk_items() : 0,
          storage.holders()};
}

}  // namespace tilecl::detail
