#pragma once

#include <optional>

#include "host/graph/node.hpp"
#include "runtime/launch/recording.hpp"

namespace tilecl::detail {

/// Records what the device does in the passes of a loop. Once two passes have given it the same commands, it
/// runs further passes from those alone. The caller vouches that a pass depends on nothing that changes but
/// the variables.
class LoopReplay {
 public:
  using Variables = std::vector<const Array*>;

  /// The engine has to have one device and no ranks.
  explicit LoopReplay(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {}
  LoopReplay(const LoopReplay&) = delete;
  LoopReplay& operator=(const LoopReplay&) = delete;
  ~LoopReplay();

  void start_pass(const Variables& variables);
  /// Runs up to `most` further passes if it can, which change the variables in place. Returns how many, or
  /// nothing if it cannot. It ends early once `should_pause`, which may be empty, says so. The variables are
  /// then just as the steps would have left them.
  std::optional<std::int64_t> end_pass(const Variables& variables, std::int64_t most,
                                       const std::function<bool()>& should_pause);

 private:
  /// What a variable is, apart from its items.
  struct Form {
    Shape shape;
    DType dtype;
    std::optional<Layout> layout;
    std::int64_t stored_items = 0;
    bool keeps_inputs = false;
    bool operator==(const Form&) const = default;
  };
  struct Before {
    Fingerprint fingerprint;
    Form form;
    std::vector<Imprint> imprints;
    std::int64_t round;
  };

  static Form form_of(const Node& node);
  runtime::Device& device() const { return *engine_->devices()[0]; }
  /// Closes the recording, and returns its period if later passes would only repeat it.
  std::optional<std::int64_t> close(const Variables& variables);

  std::shared_ptr<Engine> engine_;
  std::vector<Before> before_;
  std::vector<std::pair<Node*, std::int64_t>> changed_;  ///< Each with the rounds that a pass adds to it.
  std::shared_ptr<runtime::Recording> recording_;
  std::shared_ptr<runtime::Recording> earlier_;
};

}  // namespace tilecl::detail
