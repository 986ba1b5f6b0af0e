#include "runtime/base/bulk_copy.hpp"

#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace tilecl::runtime {

void bulk_copy(std::span<const std::byte> from, std::byte* to) {
  std::size_t done = 0;
#ifdef __SSE2__
  constexpr std::size_t line = 64;
  constexpr std::size_t page = 4096;
  // The hardware prefetches within a page, so several pages at once keep more loads in flight.
  constexpr std::size_t interval = 4 * page;
  if (from.size() >= 16 * interval) {
    done = -reinterpret_cast<std::uintptr_t>(to) % line;
    std::memcpy(to, from.data(), done);
    for (; done + interval <= from.size(); done += interval) {
      for (std::size_t step = 0; step < interval / line; ++step) {
        const std::size_t at = done + step % 4 * page + step / 4 * line;
        const auto* source = reinterpret_cast<const __m128i*>(&from[at]);
        __builtin_prefetch(source + 16);
        for (int part = 0; part < 4; ++part)
          _mm_stream_si128(reinterpret_cast<__m128i*>(to + at) + part, _mm_loadu_si128(source + part));
      }
    }
    _mm_sfence();
  }
#endif
  std::memcpy(to + done, from.data() + done, from.size() - done);
}

}  // namespace tilecl::runtime
