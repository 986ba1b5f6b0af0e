#include "host/storage/chunk_table.hpp"

#include <algorithm>

#include "host/core/types.hpp"

namespace tilecl::detail {
namespace {

class InvalidStore : public runtime::Store {
  void read(std::uint64_t /*at*/, std::span<std::byte> /*bytes*/) const override {
    refuse("this array was lost when an assignment or a kernel failed halfway through it; compute it again");
  }
};

}  // namespace

Interval ChunkTable::interval_of(std::int64_t index) const {
  return {index * chunk_items_, std::min((index + 1) * chunk_items_, size_)};
}

void ChunkTable::reset(const std::shared_ptr<const runtime::Store>& home) {
  joined_.reset();
  make_chunks(home);
  is_only_joined_ = false;
}

void ChunkTable::borrow(const runtime::Buffer& foreign, runtime::ForeignUse use) {
  const auto chunk_in = [&](const runtime::Buffer& buffer, std::int64_t items) {
    auto chunk = std::make_shared<runtime::Chunk>(engine_->host_memory(), items * size_of(dtype_),
                                                  *engine_->devices().front(), foreign_.emplace_back(buffer));
    if (use == runtime::ForeignUse::read) read_only_.push_back(chunk);
    return chunk;
  };
  if (count() == 1) {
    chunks_[0] = chunk_in(foreign, size_);
    return;
  }
  joined_ = chunk_in(foreign, size_);
  for (std::int64_t index = 0; index < count(); ++index) {
    const auto [begin, end] = interval_of(index);
    chunks_[index] = chunk_in(foreign_part(foreign, begin * size_of(dtype_), (end - begin) * size_of(dtype_)),
                              end - begin);
  }
}

void ChunkTable::release() {
  chunks_.clear();
  home_.reset();
  joined_.reset();
  read_only_.clear();
  foreign_.clear();
}

void ChunkTable::invalidate() { reset(std::make_shared<InvalidStore>()); }

void ChunkTable::make_chunks(const std::shared_ptr<const runtime::Store>& home) {
  constexpr std::int64_t most_chunks = std::int64_t{1} << 24;
  if (size_ / chunk_items_ > most_chunks) {
    refuse("storing {} items of {} passes the limit of 2**24 buffers; reduce or slice the array first", size_,
           name_of(dtype_));
  }
  chunks_.clear();
  home_ = home;
  if (engine_->is_shared() && count() > 1) return;
  for (std::int64_t index = 0; index < count(); ++index) entry(index);
  home_.reset();
}

std::shared_ptr<runtime::Chunk>& ChunkTable::entry(std::int64_t index) {
  const auto found = chunks_.lower_bound(index);
  if (found != chunks_.end() && found->first == index) return found->second;
  return chunks_
      .emplace_hint(found, index, new_chunk(index, {home_, index * chunk_items_ * size_of(dtype_)}))
      ->second;
}

std::shared_ptr<runtime::Chunk> ChunkTable::new_chunk(std::int64_t index, runtime::Chunk::Home home) const {
  const auto [begin, end] = interval_of(index);
  const bool streams = size_ * item_bytes(dtype_) > engine_->plan().resident_bytes;
  return std::make_shared<runtime::Chunk>(engine_->host_memory(), (end - begin) * size_of(dtype_),
                                          std::move(home), streams);
}

bool ChunkTable::awaits_file() const {
  if (home_ && home_->data() == nullptr && std::ssize(chunks_) < count()) return true;
  return std::ranges::any_of(chunks_, [](const auto& made) { return made.second->is_only_in_file(); });
}

bool ChunkTable::shares_chunks() const {
  return std::ranges::any_of(chunks_, [](const auto& made) { return made.second.use_count() > 1; });
}

bool ChunkTable::may_overlap(const ChunkTable& other) const {
  return !foreign_.empty() && !other.foreign_.empty() &&
         share_memory(foreign_.front(), other.foreign_.front());
}

runtime::Chunk& ChunkTable::at(std::int64_t index) {
  restore();
  return *entry(index);
}

std::vector<std::int64_t> ChunkTable::written_within(Interval interval) {
  restore();
  const std::int64_t first = interval.begin / chunk_items_;
  for (std::int64_t index = first; home_ && index * chunk_items_ < interval.end; ++index) entry(index);
  std::vector<std::int64_t> written;
  for (auto made = chunks_.lower_bound(first);
       made != chunks_.end() && made->first * chunk_items_ < interval.end; ++made) {
    if (!made->second->is_unwritten()) written.push_back(made->first);
  }
  return written;
}

void ChunkTable::make_only(const std::vector<Interval>& intervals) {
  for (const Interval& interval : intervals) written_within(interval);
  home_.reset();
}

runtime::Buffer ChunkTable::write_on(std::int64_t index, runtime::Device& device) {
  split();
  std::shared_ptr<runtime::Chunk>& chunk = entry(index);
  if (chunk.use_count() > 1) chunk = chunk->clone(device);
  runtime::Buffer buffer = chunk->write_on(device);
  ++writes_;
  return buffer;
}

void ChunkTable::join(runtime::Device& device) {
  const std::uint64_t chunk_bytes = chunk_items_ * size_of(dtype_);
  auto whole = std::make_shared<runtime::Chunk>(engine_->host_memory(), size_ * size_of(dtype_));
  const runtime::Buffer buffer = whole->write_on(device);
  std::uint64_t start = 0;
  for (std::int64_t index = 0; index < count(); ++index) {
    const std::shared_ptr<runtime::Chunk>& chunk = entry(index);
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
  joined_ = std::move(whole);
}

void ChunkTable::replace(std::int64_t index, runtime::Chunk::Home home) {
  split();
  chunks_[index] = new_chunk(index, std::move(home));
}

runtime::Buffer ChunkTable::read_joined(runtime::Device& device) {
  if (count() == 1) return at(0).read_on(device);
  if (!joined_) join(device);
  return joined_->read_on(device);
}

runtime::Buffer ChunkTable::write_joined(runtime::Device& device) {
  if (count() == 1) return write_on(0, device);
  if (!joined_) join(device);
  if (joined_.use_count() > 1) joined_ = joined_->clone(device);
  runtime::Buffer buffer = joined_->write_on(device);
  chunks_.clear();
  is_only_joined_ = true;
  return buffer;
}

void ChunkTable::restore() {
  if (!is_only_joined_) return;
  const auto& devices = engine_->devices();
  const auto holder =
      std::ranges::find_if(devices, [&](const auto& device) { return joined_->is_on(*device); });
  if (holder == devices.end() || joined_->bytes() > (*holder)->limits().memory / 3) {
    make_chunks(joined_->home().store);
    is_only_joined_ = false;
    return;
  }
  try {
    make_chunks(nullptr);
    const runtime::Buffer buffer = joined_->read_on(**holder);
    std::uint64_t start = 0;
    for (std::int64_t index = 0; index < count(); ++index) {
      runtime::Chunk& chunk = *entry(index);
      (*holder)->copy(buffer, start, chunk.write_on(**holder), 0, chunk.bytes());
      start += chunk.bytes();
    }
  } catch (...) {
    chunks_.clear();
    throw;
  }
  is_only_joined_ = false;
}

void ChunkTable::split() {
  restore();
  joined_.reset();
}

void ChunkTable::leave_devices() {
  for (const std::int64_t index : written_within({0, size_})) replace(index, at(index).home());
}

void ChunkTable::read(std::int64_t first, std::int64_t count, const runtime::Sink& sink) {
  const std::uint64_t bytes = size_of(dtype_);
  if (is_only_joined_) return joined_->read(first * bytes, count * bytes, sink);
  ProgressReporter::Pass progress(engine_->progress(), count);
  for (std::int64_t done = 0; done < count;) {
    const std::int64_t within = (first + done) % chunk_items_;
    const std::int64_t items = std::min(count - done, chunk_items_ - within);
    progress.start_tile(items);
    at((first + done) / chunk_items_)
        .read(within * bytes, items * bytes, [&](std::uint64_t start, std::span<const std::byte> piece) {
          sink(done * bytes + start, piece);
        });
    done += items;
  }
}

}  // namespace tilecl::detail
