#include "runtime/memory/spill_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <utility>

#include "runtime/base/arithmetic.hpp"
#include "runtime/base/text.hpp"

namespace tilecl::runtime {
namespace {

File create() {
  std::string folder = environment("TILECL_SPILL_DIR");
  if (folder.empty()) folder = environment("TMPDIR");
  if (folder.empty()) folder = "/var/tmp";
  return File::temporary(
      folder,
      fmt::format("a spill file in {} (set TILECL_SPILL_DIR, or raise the limit host_memory)", folder));
}

}  // namespace

class SpillFile::Extent : public WritableStore {
 public:
  Extent(std::shared_ptr<SpillFile> spill, std::uint64_t start, std::uint64_t size)
      : spill_(std::move(spill)), start_(start), size_(size) {}
  Extent(const Extent&) = delete;
  Extent& operator=(const Extent&) = delete;
  ~Extent() override {
    // Gives the disk its blocks back, where the file system can.
    fallocate(spill_->file_.descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start_, size_);
    const std::scoped_lock lock(spill_->mutex_);
    spill_->free_.emplace(size_, start_);
  }

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    spill_->file_.read(start_ + at, bytes);
  }
  void write(std::uint64_t at, std::span<const std::byte> bytes) override {
    spill_->file_.write(start_ + at, bytes);
  }

 private:
  std::shared_ptr<SpillFile> spill_;
  std::uint64_t start_;
  std::uint64_t size_;
};

SpillFile::SpillFile() : file_(create()) {}

std::shared_ptr<WritableStore> SpillFile::allocate(std::uint64_t bytes) {
  // Few sizes keep the file from growing without end; the unwritten rest takes no disk.
  const std::uint64_t size = power_above(bytes);
  const std::scoped_lock lock(mutex_);
  const auto reusable = free_.find(size);
  const std::uint64_t start =
      reusable != free_.end() ? free_.extract(reusable).mapped() : std::exchange(end_, end_ + size);
  return std::make_shared<Extent>(shared_from_this(), start, size);
}

}  // namespace tilecl::runtime
