#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/device/buffer.hpp"

namespace tilecl::runtime {

inline constexpr std::size_t page_bytes = 4096;

/// Bytes that lie off the devices. Several threads may read at once.
class Store {
 public:
  virtual ~Store() = default;
  virtual void read(std::uint64_t at, std::span<std::byte> bytes) const = 0;
  /// The bytes themselves if they are in memory, else null.
  virtual const std::byte* data() const { return nullptr; }
};

/// A store that is written once, in pieces and by several threads, before it is read.
class WritableStore : public Store {
 public:
  virtual void write(std::uint64_t at, std::span<const std::byte> bytes) = 0;
  virtual std::byte* writable_data() { return nullptr; }
};

}  // namespace tilecl::runtime
