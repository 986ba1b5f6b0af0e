#include "host/graph/repeat.hpp"

#include <algorithm>

#include "host/driver/map_pass.hpp"
#include "host/graph/execute.hpp"

namespace tilecl::detail {
namespace {

/// The outputs of a map with feedback.
LoopTrace::Repeated after_passes(const std::shared_ptr<Engine>& engine, PlannedKernel& kernel,
                                 std::int64_t passes, const std::function<bool()>& should_pause) {
  // A launch cannot be cancelled within a group, so a group's work is kept short.
  constexpr std::int64_t passes_per_launch = 256;
  Expression& pass = kernel.expression;
  std::vector<Array> results;
  std::int64_t done = 0;
  for (; done < passes && !(done > 0 && should_pause && should_pause()); done += pass.passes) {
    pass.passes = std::min(passes - done, passes_per_launch);
    std::vector<std::shared_ptr<Storage>> targets;
    results.clear();
    for (const Node* node : kernel.stored) {
      targets.push_back(std::make_shared<Storage>(engine, node->dtype, node->size()));
      results.push_back(make_array(engine, stored(pass.shape, targets.back())));
    }
    explained(*engine, kernel, [&] { map_into(*engine, pass, targets, dense_layout(pass.shape)); });
    for (std::size_t at = 0; at < targets.size(); ++at) {
      if (pass.feedback[at] >= 0) pass.inputs[pass.feedback[at]] = {targets[at], dense_layout(pass.shape)};
    }
  }
  return {std::move(results), done};
}

}  // namespace

LoopTrace::LoopTrace(std::vector<Array>& variables) : engine_(engine_of(variables[0])) {
  engine_->locked([&] {
    for (Array& x : variables) {
      Input view = *Handles::node(x)->as_view();
      view.storage = std::make_shared<Storage>(*view.storage);
      view.has_imprints = false;
      before_.push_back(view);
      shapes_.push_back(x.shape());
      x = make_array(engine_, Expression::load(x.shape(), std::move(view)));
    }
    activity_ = engine_->activity();
  });
}

std::optional<std::vector<int>> LoopTrace::feedback_in(const Expression& expression) const {
  std::vector<int> feedback(before_.size(), -1);
  for (std::size_t input = 0; input < expression.inputs.size(); ++input) {
    const auto variable = std::ranges::find(before_, expression.inputs[input].storage, &Input::storage);
    if (variable == before_.end()) continue;
    if (*variable != expression.inputs[input] || !is_dense(variable->layout, expression.shape))
      return std::nullopt;
    feedback[variable - before_.begin()] = static_cast<int>(input);
  }
  return feedback;
}

std::optional<LoopTrace::Repeated> LoopTrace::repeated(std::span<const Array> after, std::int64_t passes,
                                                       const std::function<bool()>& should_pause) const {
  return engine_->locked([&]() -> std::optional<Repeated> {
    if (engine_->activity() != activity_) return std::nullopt;
    Request request{.goal = Goal::copy};
    for (std::size_t at = 0; at < after.size(); ++at) {
      Node* node = Handles::node(after[at]).get();
      if (node->shape != shapes_[at] || node->dtype != before_[at].storage->dtype() || node->is_pending())
        return std::nullopt;
      request.wanted.push_back(node);
    }
    PlannedKernel kernel = next_kernel(request, limits_of(*engine_));
    if (kernel.kind != PlannedKernel::Kind::map || kernel.stored != request.wanted) return std::nullopt;
    Expression& pass = kernel.expression;
    std::optional<std::vector<int>> feedback = feedback_in(pass);
    if (!feedback) return std::nullopt;
    if (pass.outputs.empty()) pass.outputs.push_back(pass.output(0));
    pass.feedback = std::move(*feedback);
    return after_passes(engine_, kernel, passes, should_pause);
  });
}

}  // namespace tilecl::detail
