#include "host/graph/node.hpp"

#include <algorithm>
#include <random>

#include "host/cluster/ranks.hpp"
#include "host/core/shape.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {
namespace {

std::uint64_t next_serial() {
  static std::atomic<std::uint64_t> serials = 1;
  return serials.fetch_add(1, std::memory_order_relaxed);
}

/// It also differs from those of other processes, which a checkpoint brings along.
Fingerprint unique_fingerprint(std::uint64_t serial) {
  static const std::uint64_t process = [] {
    std::random_device random;
    return std::uniform_int_distribution<std::uint64_t>()(random);
  }();
  return {serial, process};
}

void summarise_leaf(Node& node) {
  const Expression& expression = *node.as<Expression>();
  node.code_size = CodeSize::of(expression);
  node.height = 0;
  node.reads_borrowed = std::ranges::any_of(
      expression.inputs, [](const Input& input) { return input.storage && input.storage->is_borrowed(); });
}

}  // namespace

NodeRef::NodeRef(std::shared_ptr<Node> node) : node_(std::move(node)) { ++node_->refs; }

NodeRef::~NodeRef() {
  if (node_) --node_->refs;
}

Layout View::of(const Layout& operand, std::size_t rank) const {
  Layout result{operand.offset, std::vector<std::int64_t>(rank), operand.taps};
  for (std::size_t from = 0; from < axes.size(); ++from) {
    result.offset += axes[from].offset * operand.strides[from];
    for (std::size_t to = 0; to < rank; ++to)
      result.strides[to] += axes[from].strides[to] * operand.strides[from];
  }
  return result;
}

CodeSize CodeSize::of(const Expression& expression) {
  return {static_cast<int>(expression.code.size()), static_cast<int>(expression.inputs.size())};
}

CodeSize& CodeSize::operator+=(const CodeSize& other) {
  instructions += other.instructions;
  inputs += other.inputs;
  return *this;
}

int CodeSize::weight() const { return std::max(instructions, inputs * (most_instructions / most_inputs)); }

Node::Node(std::shared_ptr<Engine> owner, Shape extents, DType type, Definition how,
           std::vector<NodeRef> from)
    : engine(std::move(owner)),
      shape(std::move(extents)),
      dtype(type),
      definition(std::move(how)),
      operands(std::move(from)),
      serial(next_serial()),
      fingerprint(unique_fingerprint(serial)),
      is_common(engine->is_shared()) {
  if (as<Expression>() != nullptr) summarise_leaf(*this);
  code_size.instructions += own_instructions();
  for (const NodeRef& operand : operands) {
    code_size += operand->code_size;
    height = std::max(height, operand->height + 1);
    round = std::max(round, operand->round);
    reads_borrowed = reads_borrowed || operand->reads_borrowed;
  }
  if (!is_pending()) return;
  // Those who read it see a load.
  code_size = {1, 1};
  height = 0;
  ++round;
}

std::int64_t Node::size() const { return count_items(shape); }

bool Node::fits(const MemoryPlan& memory) const {
  return size() <= std::max(memory.chunk_bytes(), memory.memory_bytes / 2) / item_bytes(dtype);
}

int Node::own_instructions() const {
  const auto* apply = as<Apply>();
  if (apply == nullptr) return 0;
  int count = apply->function != nullptr ? 1 : 0;
  auto operand = operands.begin();
  for (const Apply::Argument& argument : apply->arguments)
    count += argument.constant || (*operand++)->dtype != argument.dtype ? 1 : 0;
  return count;
}

void Node::become_leaf(Expression expression) {
  // During a pass only this rank evaluates the node, so one that all ranks know is put back afterwards.
  if (Ranks* ranks = engine->ranks(); ranks != nullptr && is_common && !ranks->are_in_step()) {
    ranks->undo_after_pass([node = shared_from_this(), how = definition, from = operands,
                            written = as_written, summary = std::tuple(code_size, height, reads_borrowed)] {
      node->definition = how;
      node->operands = from;
      node->as_written = written;
      std::tie(node->code_size, node->height, node->reads_borrowed) = summary;
    });
  }
  definition = std::move(expression);
  operands.clear();
  summarise_leaf(*this);
}

void Node::renew() {
  fingerprint = unique_fingerprint(next_serial());
  as_written.reset();
  wrapped_copy.reset();
  std::get<Expression>(definition).forget_imprints();
  round = 0;
  reads_borrowed = as_view()->storage->is_borrowed();
}

std::vector<Array> operand_arrays(const Node& node) {
  std::vector<Array> arrays;
  arrays.reserve(node.operands.size());
  for (const NodeRef& operand : node.operands) arrays.push_back(Handles::array(operand->shared_from_this()));
  return arrays;
}

Array make_array(std::shared_ptr<Engine> engine, Expression expression) {
  Shape shape = expression.shape;
  const DType dtype = expression.dtype();
  return Handles::array(
      std::make_shared<Node>(std::move(engine), std::move(shape), dtype, std::move(expression)));
}

Expression stored(Shape shape, std::shared_ptr<Storage> storage) {
  Input input{std::move(storage), dense_layout(shape)};
  return Expression::load(std::move(shape), std::move(input));
}

Array addresses(std::shared_ptr<Engine> engine, Shape shape, Layout layout) {
  return make_array(std::move(engine), Expression::load(std::move(shape), {nullptr, std::move(layout)}));
}

std::vector<Node*> nodes_below(std::span<Node* const> roots,
                               const std::function<bool(const Node&)>& descends) {
  std::vector<Node*> nodes;
  const auto add = [&, walk = next_serial()](Node* node) {
    if (std::exchange(node->last_walk, walk) != walk) nodes.push_back(node);
  };
  std::ranges::for_each(roots, add);
  // The list grows meanwhile, which would invalidate an iterator.
  for (std::size_t next = 0; next < nodes.size();) {
    const Node& node = *nodes[next++];
    if (!descends(node)) continue;
    for (const NodeRef& operand : node.operands) add(operand.get());
  }
  return nodes;
}

std::vector<const std::shared_ptr<Storage>*> storages_of(const std::vector<Node*>& nodes) {
  std::vector<const std::shared_ptr<Storage>*> storages;
  for (const Node* node : nodes) {
    const auto* postponed = node->as<Postponed>();
    for (const Expression* leaf : {node->as<Expression>(), node->as_written.get(),
                                   postponed != nullptr ? postponed->epilogue.get() : nullptr}) {
      if (leaf == nullptr) continue;
      for (const Input& input : leaf->inputs) {
        if (input.storage) storages.push_back(&input.storage);
      }
    }
  }
  return storages;
}

std::vector<const std::shared_ptr<Storage>*> storages_below(Node& root) {
  return storages_of(nodes_below(std::array{&root}, [](const Node& /*above*/) { return true; }));
}

void check_engine(std::string_view function, const Array& x, const std::shared_ptr<Engine>& engine) {
  if (engine_of(x) != engine) {
    refuse("{}: the arrays belong to different contexts; make them all with one Context", function);
  }
}

}  // namespace tilecl::detail
