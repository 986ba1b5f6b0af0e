#include "host/graph/fingerprint.hpp"

#include <xxhash.h>

namespace tilecl::detail {

FingerprintBuilder& FingerprintBuilder::operator<<(std::string_view text) {
  return *this << XXH3_128bits(text.data(), text.size());
}

Fingerprint FingerprintBuilder::finish() const {
  const XXH128_hash_t hash = XXH3_128bits(bytes_.data(), size_);
  return {hash.low64, hash.high64};
}

void FingerprintBuilder::condense() {
  const Fingerprint so_far = finish();
  size_ = 0;
  *this << so_far;
}

}  // namespace tilecl::detail
