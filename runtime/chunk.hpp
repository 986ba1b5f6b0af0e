#pragma once

#include <memory>
#include <vector>

#include "runtime/device.hpp"
#include "runtime/memory/host_memory.hpp"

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

  /// Without a home, its content is undefined until it is written. `streams` is as for an Evictable.
  Chunk(HostMemory& host, std::size_t bytes, Home home, bool streams);
  Chunk(HostMemory& host, std::size_t bytes) : Chunk(host, bytes, Home{}, false) {}
  /// Its only copy is that buffer.
  Chunk(HostMemory& host, std::size_t bytes, Device& device, Buffer buffer) : Chunk(host, bytes) {
    adopt(device, std::move(buffer));
  }
  Chunk(const Chunk&) = delete;
  Chunk& operator=(const Chunk&) = delete;
  ~Chunk();

  std::size_t bytes() const { return bytes_; }
  bool is_on(const Device& device) const;
  bool is_only_on(const Device& device) const { return !home_.store && !saving_ && is_on(device); }
  bool is_unwritten() const { return copies_.empty() && !home_.store; }
  bool is_only_in_file() const { return copies_.empty() && home_.store && home_.store->data() == nullptr; }

  /// Counts bytes that were read from its home without making a copy of it.
  void note_read(std::size_t bytes) { read_bytes_ += bytes; }
  bool has_been_read_through() const { return read_bytes_ >= bytes_; }

  /// Leases its copy on the device, making one if need be.
  Buffer read_on(Device& device);
  /// As read_on(), and that copy becomes the only one.
  Buffer write_on(Device& device);

  /// Gives a new chunk a home, all of which the caller writes before the chunk is used.
  std::shared_ptr<WritableStore> new_home();
  /// Its copy off the devices, making one if need be.
  const Home& home();
  /// Hands a range to the host from wherever it lies.
  void read(std::uint64_t at, std::uint64_t bytes, const Sink& sink);

  // These start what read_on() and home() would do. If that fails in the background, those try again.
  void load_ahead(Device& device);
  void save_ahead();

  /// A chunk with the same content, which may then be written.
  std::shared_ptr<Chunk> clone(Device& device);

 private:
  struct Copy {
    Device* device;
    Evictables::iterator evictable;
    bool is_borrowed = false;  ///< It is the home's memory, and must not be written.
    std::unique_ptr<Transfer> loading{};
  };
  using Copies = std::vector<Copy>;

  Copies::iterator copy_on(const Device& device);
  Copy& adopt(Device& device, Buffer buffer);
  void start_copy(Device& device, bool may_borrow);
  Buffer lease(Device& device, bool may_borrow);
  bool finish_copy(Device& device, bool may_fail);
  void drop(Copies::iterator copy);

  HostMemory& host_;
  std::size_t bytes_;
  std::size_t read_bytes_ = 0;
  bool streams_;
  Home home_;
  Copies copies_;
  std::shared_ptr<WritableStore> next_home_;
  std::unique_ptr<Transfer> saving_;
};

}  // namespace tilecl::runtime
