#include "host/job/run/checkpoint/digest.hpp"

#include <xxhash.h>

#include "host/io/writers.hpp"

namespace tilecl::detail {
namespace {

class Digest {
 public:
  Digest() {
    if (!state_) throw std::bad_alloc();
    XXH3_128bits_reset(state_.get());
  }

  void add(std::span<const std::byte> bytes) {
    XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
  }

  std::string text() const {
    const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
  }

 private:
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state_{XXH3_createState(), XXH3_freeState};
};

}  // namespace

std::string text_digest(std::string_view text) {
  Digest digest;
  digest.add(std::as_bytes(std::span(text)));
  return digest.text();
}

std::string file_digest(const std::filesystem::path& path, const runtime::Monitor& monitor) {
  const runtime::File file = runtime::File::open(path);
  const std::uint64_t size = file.size();
  Digest digest;
  std::vector<std::byte> piece;
  for (std::uint64_t at = 0; at < size; at += piece.size()) {
    monitor.check();
    piece.resize(std::min<std::uint64_t>(size - at, 1 << 20));
    file.read(at, piece);
    digest.add(piece);
  }
  return digest.text();
}

std::string items_digest(const Array& x) {
  Digest digest;
  in_order(x, x.dtype(), 1, [&](std::span<const std::byte> bytes) { digest.add(bytes); });
  return digest.text();
}

}  // namespace tilecl::detail
