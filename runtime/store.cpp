#include "runtime/store.hpp"

#include <cstring>

namespace tilecl::runtime {
namespace {

class MemoryStore : public WritableStore {
 public:
  explicit MemoryStore(std::size_t bytes)
      : size_(bytes), bytes_(std::make_unique_for_overwrite<std::byte[]>(bytes)) {}

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    std::memcpy(bytes.data(), &bytes_[at], bytes.size());
  }
  void write(std::uint64_t at, std::span<const std::byte> bytes) override {
    std::memcpy(&bytes_[at], bytes.data(), bytes.size());
  }
  void fill(const Fill& source) override { source(0, {bytes_.get(), size_}); }
  const std::byte* data() const override { return bytes_.get(); }

 private:
  std::size_t size_;
  std::unique_ptr<std::byte[]> bytes_;
};

}  // namespace

std::shared_ptr<WritableStore> memory_store(std::size_t bytes) {
  return std::make_shared<MemoryStore>(bytes);
}

}  // namespace tilecl::runtime
