#pragma once

#include <bit>

#include "host/core/types.hpp"
#include "runtime/device.hpp"

// What the FFT libraries are asked for: complex transforms alone, since both have faults in their real ones.
namespace tilecl::detail {

/// Transforms along the middle axis of `outer` x `length` x `inner` items. The inverse divides by the length.
struct FftShape {
  std::int64_t outer = 1;
  std::int64_t length = 1;
  std::int64_t inner = 1;
  DType dtype = DType::complex64;
  bool is_inverse = false;

  auto operator<=>(const FftShape&) const = default;

  std::int64_t items() const { return outer * length * inner; }
  std::int64_t bytes() const { return items() * item_bytes(dtype); }
  /// Roughly, in instructions.
  double cost() const {
    return static_cast<double>(items()) * static_cast<double>(std::bit_width<std::uint64_t>(length)) *
           (needs_fp64(dtype) ? 32 : 8);
  }
};

/// Whether it has no prime factor above 13. Other lengths are padded to at least twice their size.
constexpr bool is_smooth(std::int64_t length) {
  for (const int prime : {2, 3, 5, 7, 11, 13}) {
    while (length % prime == 0) length /= prime;
  }
  return length == 1;
}

/// Make, run and destroy one under runtime::lock_libraries().
class FftPlan {
 public:
  virtual ~FftPlan() = default;
  virtual void run(const runtime::Buffer& from, const runtime::Buffer& to) = 0;
  /// Of the device's memory, for as long as it lives.
  virtual std::int64_t held_bytes() const = 0;
};

struct FftLibrary {
  std::string name;  ///< With its version.
  /// Null if the library does not take that shape. It may throw a runtime::LibraryError.
  std::unique_ptr<FftPlan> (*plan)(runtime::Device& device, const FftShape& shape);
};

FftLibrary vkfft_library();
FftLibrary clfft_library();

}  // namespace tilecl::detail
