#pragma once

#include <algorithm>
#include <deque>

#include "runtime/program/kernel.hpp"

namespace tilecl::runtime {

/// Launches that wait for their kernels to be built, or for an earlier launch that does. They lease their
/// buffers.
class WaitingLaunches {
 public:
  bool empty() const { return launches_.empty(); }

  void add(Kernel& kernel, const Grid& grid, const Arguments& arguments) {
    launches_.push_back({&kernel, grid, arguments});
  }

  bool use(const Buffer& buffer) const {
    return std::ranges::any_of(launches_, [&](const Launch& launch) {
      return std::ranges::count(launch.arguments.items(), buffer, &Arguments::Item::buffer) > 0;
    });
  }

  /// Passes them on in order. One for which `enqueue` throws stays, since results already count on it.
  template <class Enqueue>
  void drain(Enqueue enqueue) {
    for (; !launches_.empty(); launches_.pop_front())
      enqueue(*launches_.front().kernel, launches_.front().grid, launches_.front().arguments);
  }

 private:
  struct Launch {
    Kernel* kernel;
    Grid grid;
    Arguments arguments;
  };

  std::deque<Launch> launches_;
};

}  // namespace tilecl::runtime
