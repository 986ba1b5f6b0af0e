#include "host/job/run/block_dependence.hpp"

#include <algorithm>

namespace tilecl::detail {
namespace {

/// As in x.size, x.shape[0] or len(x).
bool is_size(const Syntax& syntax) {
  using enum Syntax::Kind;
  const Syntax& measure = syntax.kind == index ? syntax.children[0] : syntax;
  return (measure.kind == attribute || measure.kind == call || measure.kind == method) &&
         (measure.text == "shape" || measure.text == "size" || measure.text == "nbytes" ||
          measure.text == "len");
}

/// Whether it can be evaluated before the first block, and at no cost.
bool only_takes_views(const Syntax& syntax) {
  using enum Syntax::Kind;
  // Arithmetic on the whole array need not broadcast, but that within an index is on numbers.
  if (syntax.kind == index && is_size(syntax) && syntax.children[1].kind == binary)
    return only_takes_views(syntax.children[0]) &&
           std::ranges::all_of(syntax.children[1].children, only_takes_views);
  return syntax.kind != call && syntax.kind != method && syntax.kind != binary && syntax.kind != comparison &&
         !(syntax.kind == name && syntax.text == "block_start") &&
         std::ranges::all_of(syntax.children, only_takes_views);
}

}  // namespace

BlockDependence::BlockDependence(const KernelStep& step, Interpreter& interpreter)
    : step_(step), interpreter_(interpreter) {
  for (const Syntax* sizes : {&step.global, &step.local, &step.offset}) find_sizes(*sizes);
  for (const KernelStep::Argument& argument : step.arguments) find_sizes(argument.value);
  for (const auto& define : step.program.defines) find_sizes(define.second);
}

bool BlockDependence::exists() const {
  return has_computed_size_ || std::ranges::any_of(sizes_, [&](const auto& size) {
           return to_text(interpreter_.evaluate(*size.first)) != size.second;
         });
}

void BlockDependence::find_sizes(const Syntax& syntax) {
  // Only one branch of a choice may be fit to evaluate.
  const bool is_choice = syntax.kind == Syntax::Kind::conditional || syntax.kind == Syntax::Kind::logical;
  if (!mentions_cut_array(syntax)) return;
  if (is_size(syntax) && only_takes_views(syntax)) {
    sizes_.emplace_back(&syntax, to_text(interpreter_.evaluate(syntax)));
  } else if (is_size(syntax) || is_choice) {
    has_computed_size_ = true;
  } else {
    for (const Syntax& child : syntax.children) find_sizes(child);
  }
}

bool BlockDependence::reaches_defines() const {
  return std::ranges::any_of(step_.program.defines,
                             [&](const auto& define) { return mentions_cut_array(define.second, true); });
}

bool BlockDependence::mentions_cut_array(const Syntax& syntax, bool or_start) const {
  if (syntax.kind == Syntax::Kind::name)
    return std::ranges::count(step_.blocks->arrays, syntax.text) > 0 ||
           (or_start && syntax.text == "block_start");
  return std::ranges::any_of(syntax.children,
                             [&](const Syntax& child) { return mentions_cut_array(child, or_start); });
}

}  // namespace tilecl::detail
