#pragma once

#include <array>
#include <compare>
#include <cstdint>

namespace tilecl::runtime {

/// All that an image is, apart from its pixels.
struct ImageForm {
  enum class Kind : std::uint8_t { line, buffer, lines, plane, planes, volume };
  enum class Channel : std::uint8_t { real, signed_integer, unsigned_integer };

  Kind kind = Kind::plane;
  Channel channel = Channel::real;
  bool is_normalized = false;
  std::uint64_t channel_bytes = 4;
  std::uint64_t channels = 1;
  std::array<std::uint64_t, 3> extents{1, 1, 1};  ///< The width first. The layers of an array come last.
  std::uint64_t flags = 0;                        ///< The cl_mem_flags with which the device has its format.

  std::uint64_t bytes() const { return channel_bytes * channels * extents[0] * extents[1] * extents[2]; }
  auto operator<=>(const ImageForm&) const = default;
};

/// How a kernel takes a buffer's bytes as an image.
struct ImageUse {
  ImageForm form;
  bool reads = true;
  bool writes = false;
  auto operator<=>(const ImageUse&) const = default;
};

/// The numbers are in the order of OpenCL's own.
struct SamplerForm {
  bool is_normalized = false;
  int addressing = 0;
  int filter = 0;
  auto operator<=>(const SamplerForm&) const = default;
};

}  // namespace tilecl::runtime
