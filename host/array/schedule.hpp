#pragma once

#include <functional>
#include <list>
#include <optional>

#include "host/array/engine.hpp"
#include "host/array/expression.hpp"
#include "host/array/shares.hpp"

namespace tilecl::detail {

/// Runs the tiles of one pass in order, each on its owner. It stays a few tiles behind those that it has been
/// given, and meanwhile their inputs are on the way.
class Schedule {
 public:
  using Work = std::function<void(const Box& box)>;

  /// `written_bytes` is the size of what the pass stores.
  Schedule(Engine& engine, const Expression& expression, const Domain& domain, std::int64_t written_bytes);

  /// The number of the device that owns an array's chunk. It depends on sizes and tuning alone.
  std::size_t owner(std::int64_t chunk) {
    return shares_ ? shares_->owner(chunk) : engine_.pinned_device().value_or(0);
  }
  /// The owner of the chunk in which the largest input's part of the box starts; without one, the next in
  /// turn.
  std::size_t owner_by_input(const Box& box);

  /// Whether the device's next tile goes to its side queue. Every second one does, if tiles share no buffer.
  bool takes_side_queue(std::size_t device);

  void add(const Box& box, std::size_t device, Work work);
  /// Runs the tiles that are left.
  void finish();

 private:
  void run(const Box& box, const Work& work);

  Engine& engine_;
  const Expression& expression_;
  const Domain& domain_;
  ProgressReporter::Pass progress_;
  std::optional<Shares> shares_;
  std::optional<std::size_t> largest_input_;
  std::int64_t turns_ = 0;
  std::vector<std::int64_t> tiles_of_device_;
  std::list<std::pair<Box, Work>> waiting_;
};

}  // namespace tilecl::detail
