#include "host/storage/storage.hpp"

#include "host/core/types.hpp"
#include "runtime/device/process.hpp"

namespace tilecl::detail {

Storage::Storage(std::shared_ptr<Engine> engine, DType dtype, std::int64_t size,
                 const std::shared_ptr<const runtime::Store>& home)
    : engine_(std::move(engine)), chunks_(*engine_, dtype, size), distribution_(chunks_) {
  engine_->note_activity();
  if (!home) engine_->check_capacity(size, dtype);
  if (!engine_->is_dry()) chunks_.reset(home);
  distribution_.share();
}

Storage::Storage(std::shared_ptr<Engine> engine, DType dtype, std::int64_t size, Reserved /*tag*/)
    : engine_(std::move(engine)), chunks_(*engine_, dtype, size), distribution_(chunks_) {
  chunks_.reset(nullptr);
  distribution_.share();
}

Storage::Storage(std::shared_ptr<Engine> engine, DType dtype, std::int64_t size,
                 const runtime::Buffer& foreign, runtime::ForeignUse use)
    : engine_(std::move(engine)), chunks_(*engine_, dtype, size), distribution_(chunks_) {
  chunks_.borrow(foreign, use);
}

Storage::Storage(std::shared_ptr<Engine> engine, DType dtype, std::int64_t size, Placeholder /*tag*/)
    : engine_(std::move(engine)), chunks_(*engine_, dtype, size), distribution_(chunks_) {}

Storage::Storage(const Storage& other)
    : engine_(other.engine_), chunks_(other.chunks_), distribution_(chunks_, other.distribution_) {
  distribution_.share();
}

Storage::~Storage() {
  if (runtime::is_forked()) {
    // Releasing them would call the driver, and take their blocks out of the parent's spill file.
    runtime::abandon(new (std::nothrow) ChunkTable(std::move(chunks_)));
    return;
  }
  engine_->locked([&] {
    distribution_.withdraw();
    chunks_.release();
  });
}

runtime::Chunk& Storage::chunk(std::int64_t index) const {
  distribution_.bring(chunks_.interval_of(index));
  return chunks_.at(index);
}

runtime::Buffer Storage::write_on(std::int64_t index, runtime::Device& device) {
  distribution_.take(chunks_.interval_of(index));
  return chunks_.write_on(index, device);
}

runtime::Buffer Storage::read_whole(runtime::Device& device) {
  distribution_.bring({0, size()});
  return chunks_.read_joined(device);
}

runtime::Buffer Storage::write_whole(runtime::Device& device) {
  distribution_.take({0, size()});
  return chunks_.write_joined(device);
}

TileOperand tile_operand(const Storage& storage, const Layout& layout) {
  storage.chunks().restore();
  return {&layout, item_bytes(storage.dtype()), storage.chunk_count() > 1 ? storage.chunk_items() : 0,
          storage.distribution().holders(), storage.distribution().owners()};
}

}  // namespace tilecl::detail
