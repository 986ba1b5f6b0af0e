#pragma once

#include <list>
#include <map>

#include "host/core/region.hpp"
#include "runtime/device.hpp"

namespace tilecl::detail {

/// Tiles' results on their way to the host.
class Downloads {
 public:
  /// The work goes on while each device has at most that many under way.
  explicit Downloads(std::size_t most) : most_(most) {}

  /// The buffer holds the packed items of `region`. The sink gets them by their places in the whole, and has
  /// to outlive this object.
  void add(runtime::Device& device, const runtime::Buffer& buffer, Region region, std::int64_t item_bytes,
           const runtime::Sink& sink);
  void finish();

 private:
  struct Download {
    runtime::Buffer buffer;
    std::unique_ptr<runtime::Transfer> transfer;
  };

  static void wait_until(std::list<Download>& queue, std::size_t left);

  std::size_t most_;
  std::map<const runtime::Device*, std::list<Download>> queues_;
};

}  // namespace tilecl::detail
