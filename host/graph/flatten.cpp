#include "host/graph/flatten.hpp"

#include <algorithm>

#include "host/storage/storage.hpp"

namespace tilecl::detail {
namespace {

class Flattener {
 public:
  explicit Flattener(bool as_written) : as_written_(as_written) {}

  Flattened run(Node& node) && {
    result_.expression = expression_for(node);
    if (result_.obstacle == nullptr && !node.is_simple() && !result_.expression.is_bounded())
      result_.obstacle = heaviest_operand(node);
    return std::move(result_);
  }

 private:
  /// The instruction that gives each node of one shape.
  using Numbers = std::vector<std::pair<const Node*, int>>;

  const Expression* leaf(const Node& node) const {
    return as_written_ && node.as_written ? node.as_written.get() : node.as<Expression>();
  }

  /// A node that several views share is flattened once.
  Expression expression_for(Node& node) {
    if (const Expression* expression = leaf(node)) return *expression;
    const auto known = std::ranges::find(flattened_, &node, &decltype(flattened_)::value_type::first);
    if (known != flattened_.end()) return known->second;
    Expression expression =
        std::visit([&](auto& definition) { return flattened(node, definition); }, node.definition);
    if (node.refs > 1) flattened_.emplace_back(&node, expression);
    return expression;
  }

  Expression flattened(Node& node, const Apply& /*apply*/) {
    Expression expression{node.shape};
    Numbers numbers;
    add(expression, numbers, node);
    return expression;
  }

  Expression flattened(Node& node, const View& view) {
    return viewed(expression_for(*node.operands[0]), node.shape,
                  [&](const Layout& layout) { return view.of(layout, node.shape.size()); });
  }

  Expression flattened(Node& node, const Reshape& /*reshape*/) {
    std::optional<Expression> expression = reshaped(expression_for(*node.operands[0]), node.shape);
    if (expression) return std::move(*expression);
    // An array below has been evaluated into another layout since the call.
    if (result_.obstacle == nullptr) result_.obstacle = node.operands[0].get();
    return Expression::constant(node.shape, Scalar{node.dtype});
  }

  Expression flattened(Node& node, const Unroll& unroll) {
    return unrolled(expression_for(*node.operands[0]), unroll.reduced, *unroll.combine);
  }

  Expression flattened(Node& node, Reduction& /*reduction*/) {
    if (std::ranges::count(result_.reductions, &node) == 0) result_.reductions.push_back(&node);
    return placeholder_of(node);
  }

  static Expression flattened(Node& /*node*/, const Expression& expression) { return expression; }
  static Expression flattened(Node& /*node*/, const Postponed& /*postponed*/) {
    throw std::logic_error("a postponed operation is read before it has run");
  }

  /// Returns the instruction that gives the node's items, broadcast to the target's shape.
  int add(Expression& target, Numbers& numbers, Node& node) {
    // A node with one reader comes only once.
    const auto known =
        node.refs > 1 ? std::ranges::find(numbers, &node, &Numbers::value_type::first) : numbers.end();
    if (known != numbers.end()) return known->second;
    int number = 0;
    if (const auto* apply = node.as<Apply>()) {
      number = add_application(target, numbers, node, *apply);
    } else if (node.shape != target.shape) {
      number = target.include(viewed(expression_for(node), target.shape, [&](Layout layout) {
        return broadcast(std::move(layout), node.shape, target.shape);
      }));
    } else {
      number = leaf(node) != nullptr ? target.include(*leaf(node)) : target.include(expression_for(node));
    }
    if (node.refs > 1) numbers.emplace_back(&node, number);
    return number;
  }

  int add_application(Expression& target, Numbers& numbers, const Node& node, const Apply& apply) {
    Instruction call{Instruction::Op::call, node.dtype, apply.function};
    auto operand = node.operands.begin();
    for (std::size_t at = 0; at < apply.arguments.size(); ++at) {
      const auto& [dtype, constant] = apply.arguments[at];
      call.from.at(at) =
          target.add_cast(constant ? target.add(*constant) : add(target, numbers, **operand++), dtype);
    }
    return apply.function != nullptr ? target.add(call) : call.from[0];
  }

  bool as_written_;
  Flattened result_{};
  std::vector<std::pair<const Node*, Expression>> flattened_;
};

}  // namespace

Flattened flatten(Node& node) { return Flattener(false).run(node); }

Flattened flatten_as_written(Node& node) {
  Flattened flat = Flattener(true).run(node);
  if (flat.obstacle == nullptr && (node.is_simple() || flat.expression.is_bounded())) return flat;
  return flatten(node);
}

Expression placeholder_of(Node& reduction) {
  auto& definition = std::get<Reduction>(reduction.definition);
  if (!definition.placeholder)
    definition.placeholder = std::make_shared<Storage>(reduction.engine, reduction.dtype, reduction.size(),
                                                       Storage::Placeholder{});
  return Expression::load(reduction.shape, {definition.placeholder, definition.layout});
}

Node* heaviest_operand(const Node& node) {
  Node* heaviest = nullptr;
  for (const NodeRef& operand : node.operands) {
    if (!operand->is_simple() &&
        (heaviest == nullptr || operand->code_size.weight() > heaviest->code_size.weight()))
      heaviest = operand.get();
  }
  // A view is had for nothing once its base is stored, and may be far larger.
  while (heaviest != nullptr && (heaviest->as<View>() != nullptr || heaviest->as<Reshape>() != nullptr)) {
    Node& base = *heaviest->operands[0];
    if (base.is_simple() || base.size() > heaviest->size()) break;
    heaviest = &base;
  }
  return heaviest;
}

}  // namespace tilecl::detail
