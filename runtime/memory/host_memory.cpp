#include "runtime/memory/host_memory.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "runtime/base/arithmetic.hpp"
#include "runtime/base/bulk_copy.hpp"
#include "runtime/base/disk_space.hpp"
#include "runtime/memory/spill_file.hpp"

namespace tilecl::runtime {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t copying_threads = 16;

class MemoryStore : public WritableStore {
 public:
  MemoryStore(std::size_t size, std::shared_ptr<std::atomic<std::uint64_t>> used)
      : size_(size), used_(std::move(used)) {
    // Whole pages let a device that shares the host's memory use them in place.
    const std::size_t alignment = size >= huge_page ? huge_page : size >= page_bytes ? page_bytes : 16;
    bytes_ = static_cast<std::byte*>(std::aligned_alloc(alignment, round_up(size, alignment)));
    if (bytes_ == nullptr) throw std::bad_alloc();
    // Faults on small pages would cost more than the copy that fills them.
    if (size >= huge_page) madvise(bytes_, size, MADV_HUGEPAGE);
    *used_ += size_;
  }
  MemoryStore(const MemoryStore&) = delete;
  MemoryStore& operator=(const MemoryStore&) = delete;
  ~MemoryStore() override {
    std::free(bytes_);
    *used_ -= size_;
  }

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    std::memcpy(bytes.data(), bytes_ + at, bytes.size());
  }
  void write(std::uint64_t at, std::span<const std::byte> bytes) override { bulk_copy(bytes, bytes_ + at); }
  const std::byte* data() const override { return bytes_; }
  std::byte* writable_data() override { return bytes_; }

 private:
  std::size_t size_;
  std::shared_ptr<std::atomic<std::uint64_t>> used_;
  std::byte* bytes_;
};

}  // namespace

HostMemory::HostMemory(std::uint64_t budget, const Monitor& monitor)
    : budget_(budget), threads_(copying_threads, huge_page, monitor) {}

std::shared_ptr<WritableStore> HostMemory::allocate(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (*used_ + bytes <= budget_) return std::make_shared<MemoryStore>(bytes, used_);
  if (!spill_) spill_ = std::make_shared<SpillFile>();
  spilled_bytes_ += bytes;
  return spill_->allocate(bytes);
}

void HostMemory::check_capacity(std::uint64_t bytes, std::string_view subject) {
  if (bytes <= budget_) return;
  const std::lock_guard lock(mutex_);
  if (!spill_) spill_ = std::make_shared<SpillFile>();
  check_disk_space(spill_->file(), bytes - budget_, subject);
}

void HostMemory::fill(WritableStore& store, std::uint64_t bytes, const Fill& source) {
  std::byte* memory = store.writable_data();
  ThreadPool::Task(threads_, bytes, [&](std::uint64_t at, std::uint64_t count, std::size_t /*worker*/) {
    if (memory != nullptr) return source(at, {memory + at, count});
    std::vector<std::byte> piece(count);
    source(at, piece);
    store.write(at, piece);
  }).wait();
}

void HostMemory::read(const Store& store, std::uint64_t at, std::uint64_t bytes, const Sink& sink) {
  const std::byte* memory = store.data();
  if (memory != nullptr && bytes <= page_bytes) return sink(0, {memory + at, bytes});
  ThreadPool::Task(threads_, bytes, [&](std::uint64_t done, std::uint64_t count, std::size_t /*worker*/) {
    if (memory != nullptr) return sink(done, {memory + at + done, count});
    std::vector<std::byte> piece(count);
    store.read(at + done, piece);
    sink(done, piece);
  }).wait();
}

}  // namespace tilecl::runtime
