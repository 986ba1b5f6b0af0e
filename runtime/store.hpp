#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "runtime/buffer.hpp"

namespace tilecl::runtime {

/// Bytes that lie off the devices. Several threads may read at once.
class Store {
 public:
  virtual ~Store() = default;
  virtual void read(std::uint64_t at, std::span<std::byte> bytes) const = 0;
  /// The bytes themselves if they are in memory, else null.
  virtual const std::byte* data() const { return nullptr; }
};

/// A store that is written once, in pieces, before it is read.
class WritableStore : public Store {
 public:
  virtual void write(std::uint64_t at, std::span<const std::byte> bytes) = 0;
  /// Writes all of it.
  virtual void fill(const Fill& source) = 0;
};

std::shared_ptr<WritableStore> memory_store(std::size_t bytes);

}  // namespace tilecl::runtime
