#pragma once

#include <optional>

#include "host/driver/communicator.hpp"
#include "host/graph/node.hpp"

namespace tilecl::detail {

/// Takes a state from one turn of a pass to the next, whichever ranks have them.
class Relay {
 public:
  explicit Relay(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {}
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  virtual ~Relay() = default;

  const std::shared_ptr<Engine>& engine() const { return engine_; }

  /// The pass calls this before every turn, on every rank.
  void reach(const Communicator& communicator, int owner);

 protected:
  /// Waits for the state if the turn before this one was another rank's.
  std::optional<Message> arrival() const;

 private:
  /// Gives up the state for another rank's turn, unless that takes none.
  virtual std::optional<Message> release() = 0;

  std::shared_ptr<Engine> engine_;
  int owner_ = 0;
  int last_owner_ = 0;
};

/// A relay whose state is a line.
class Carry final : public Relay {
 public:
  using Relay::Relay;

  /// The next turn has to take it.
  void give(Array line) { line_ = std::move(line); }
  Array take();

 private:
  std::optional<Message> release() override;

  std::optional<Array> line_;
};

}  // namespace tilecl::detail
