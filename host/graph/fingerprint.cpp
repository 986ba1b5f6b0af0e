#include "host/graph/fingerprint.hpp"

#include <xxhash.h>

namespace tilecl::detail {

Fingerprint FingerprintBuilder::finish() const {
  const XXH128_hash_t hash = XXH3_128bits(bytes_.data(), bytes_.size());
  return {hash.low64, hash.high64};
}

}  // namespace tilecl::detail
