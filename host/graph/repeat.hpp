#pragma once

#include <optional>
#include <span>

#include "host/graph/node.hpp"

namespace tilecl::detail {

/// Watches one pass of a loop, so that the passes after it can run without the code that made it.
class LoopTrace {
 public:
  /// Replaces the loop's variables, which have to be views of stored items, by equal ones that nothing else
  /// refers to. Whatever then reads those is known to read a variable.
  explicit LoopTrace(std::vector<Array>& variables);

  struct Repeated {
    std::vector<Array> variables;
    std::int64_t passes = 0;
  };
  /// Given the variables after the pass, returns what they hold after so many passes in all, if the pass has
  /// only put element-wise functions of each item in its place. Many passes then share a launch. It ends
  /// after fewer once `should_pause`, which may be empty, says so.
  std::optional<Repeated> repeated(std::span<const Array> after, std::int64_t passes,
                                   const std::function<bool()>& should_pause) const;

 private:
  /// The input of the expression that each variable is, or -1; nothing if one is read in another way.
  std::optional<std::vector<int>> feedback_in(const Expression& expression) const;

  std::shared_ptr<Engine> engine_;
  std::vector<Input> before_;
  std::vector<Shape> shapes_;
  std::uint64_t activity_ = 0;
};

}  // namespace tilecl::detail
