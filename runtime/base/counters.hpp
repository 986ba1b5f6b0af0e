#pragma once

#include <cstdint>

namespace tilecl::runtime {

/// What a device has done since it was opened.
struct Counters {
  std::uint64_t launches = 0;
  std::uint64_t builds = 0;        ///< Programs compiled from source.
  double build_seconds = 0;        ///< For compiling programs and loading them from the cache.
  std::uint64_t kernel_bytes = 0;  ///< That kernels had to read or write.
  std::uint64_t uploaded_bytes = 0;
  std::uint64_t downloaded_bytes = 0;
  std::uint64_t peak_bytes = 0;  ///< The most memory held at once.
};

}  // namespace tilecl::runtime
