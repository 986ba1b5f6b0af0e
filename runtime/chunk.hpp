#pragma once

#include <memory>
#include <vector>

#include "runtime/device.hpp"
#include "runtime/store.hpp"

namespace tilecl::runtime {

/// A flat range of bytes with copies on devices and off them. All copies are equal: a write drops the others.
/// Use and destroy it under the lock that guards its devices.
class Chunk {
 public:
  /// Where the copy off the devices lies.
  struct Home {
    std::shared_ptr<const Store> store;
    std::uint64_t at = 0;
  };

  /// Without a home, its content is undefined until it is written.
  Chunk(std::size_t bytes, Home home) : bytes_(bytes), home_(std::move(home)) {}
  Chunk(const Chunk&) = delete;
  Chunk& operator=(const Chunk&) = delete;
  ~Chunk();

  std::size_t bytes() const { return bytes_; }
  bool is_on(const Device& device) const;
  bool is_only_in_file() const { return copies_.empty() && home_.store && home_.store->data() == nullptr; }

  /// Leases its copy on the device, making one if need be.
  Buffer read_on(Device& device);
  /// As read_on(), and that copy becomes the only one.
  Buffer write_on(Device& device);

  /// Gives a new chunk its content, off the devices.
  void fill(const Fill& source);
  /// Its copy off the devices, making one if need be.
  const Home& home();
  /// Hands a range to the host from wherever it lies.
  void read(std::uint64_t at, std::uint64_t bytes, const Drain& drain);

  /// A chunk with the same content, which may then be written.
  std::shared_ptr<Chunk> clone(Device& device);

 private:
  struct Copy {
    Device* device;
    Tenants::iterator tenant;
  };

  void adopt(Device& device, const Buffer& buffer);
  void evict(Device& device);

  std::size_t bytes_;
  Home home_;
  std::vector<Copy> copies_;
};

}  // namespace tilecl::runtime
