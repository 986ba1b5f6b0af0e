#pragma once

#include <optional>
#include <string_view>
#include <thread>

#include "runtime/launch/range_plan.hpp"
#include "runtime/program/arguments.hpp"

namespace tilecl::runtime {

class BoundKernel;

/// One enqueue on the compute queue.
struct Command {
  enum class Kind { launch, copy, clear };

  Kind kind = Kind::launch;
  std::vector<Arguments::Item> arguments{};
  BoundKernel* kernel = nullptr;
  std::string_view name{};
  Range range{};
  std::uint64_t bytes = 0;  ///< That it copies or clears, or that its kernel reads and writes.
  std::uint64_t from_at = 0;
  std::uint64_t to_at = 0;
  /// For each argument, the recording's slot that stands in for its buffer, if any.
  std::vector<std::optional<std::size_t>> slots{};
  bool operator==(const Command&) const = default;
};

/// The commands of one pass of a loop, from which the device can run later passes. A slot is a buffer that
/// may be another one in each pass: a variable's, or one that the pass allocates. It leases all that it
/// refers to, and makes no call to a driver.
class Recording {
 public:
  /// `variables` has each variable's buffer before the pass, or null. The calling thread runs the pass.
  Recording(std::vector<Buffer> variables, std::uint64_t most_bytes);

  void add(Command command);
  void add_allocation(const Buffer& buffer);
  /// The pass has done something that commands cannot repeat, such as a transfer.
  void spoil();
  /// Ends the pass. `variables` has the buffers of those that the pass has changed, and null for the others.
  void close(const std::vector<Buffer>& variables);

  /// Whether the two passes differ only in the buffers of their slots. Both have to be closed.
  bool repeats(const Recording& earlier) const;
  /// After so many passes the variables are in their present buffers again. There is none if a pass would
  /// overwrite a buffer that something else still refers to.
  std::optional<std::int64_t> period() const;

  const std::vector<Command>& commands() const { return commands_; }
  const Buffer& buffer_in(const Command& command, std::size_t argument) const {
    const std::optional<std::size_t>& slot = command.slots[argument];
    return slot ? buffers_[*slot] : command.arguments[argument].buffer;
  }
  /// Gives the slots the buffers of the next pass.
  void advance();

 private:
  std::optional<std::size_t> slot_of(const Buffer& buffer) const;
  /// Spoils it unless it can take so many more bytes, from this thread.
  bool admits(std::uint64_t bytes);

  std::vector<Buffer> buffers_;  ///< Of the slots, the variables' first.
  std::size_t variables_;
  std::vector<std::size_t> successors_;  ///< For each slot, the one whose buffer it has in the next pass.
  std::vector<Command> commands_;
  std::uint64_t bytes_left_;
  std::thread::id thread_ = std::this_thread::get_id();
  bool is_spoilt_ = false;
};

}  // namespace tilecl::runtime
