#pragma once

#include <optional>

#include "host/driver/communicator.hpp"
#include "host/graph/node.hpp"

namespace tilecl::detail {

/// Takes a line from one turn of a pass to the next, whichever ranks have them.
class Carry {
 public:
  explicit Carry(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {}

  const std::shared_ptr<Engine>& engine() const { return engine_; }

  /// The next turn has to take it.
  void give(Array line) { line_ = std::move(line); }
  Array take();

  /// The pass calls this before every turn, on every rank.
  void reach(const Communicator& communicator, int owner);

 private:
  std::shared_ptr<Engine> engine_;
  std::optional<Array> line_;
  int owner_ = 0;
  int last_owner_ = 0;
};

}  // namespace tilecl::detail
