#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <tilecl/array.hpp>
#include <variant>

#include "host/codegen/expression.hpp"
#include "host/core/reducer.hpp"
#include "host/engine/engine.hpp"
#include "host/graph/fingerprint.hpp"

namespace tilecl::detail {

/// A reference to a node from within the library, which does not count as the caller holding it.
class NodeRef {
 public:
  explicit NodeRef(std::shared_ptr<Node> node);
  NodeRef(const NodeRef& other) : NodeRef(other.node_) {}
  NodeRef(NodeRef&& other) noexcept = default;
  NodeRef& operator=(NodeRef other) noexcept {
    node_.swap(other.node_);
    return *this;
  }
  ~NodeRef();

  Node& operator*() const { return *node_; }
  Node* operator->() const { return node_.get(); }
  Node* get() const { return node_.get(); }

 private:
  std::shared_ptr<Node> node_;
};

// The ways in which a node is defined. A leaf has no operands, and is defined by an Expression.

/// An element-wise function of broadcast operands; without a function, a cast.
struct Apply {
  /// A constant, or else the next operand, as this type.
  struct Argument {
    DType dtype;
    std::optional<Constant> constant{};
  };

  const Function* function = nullptr;
  std::vector<Argument> arguments;
};

/// The operand's items, laid out anew.
struct View {
  std::vector<Layout> axes;  ///< For each of the operand's axes, what a stride of 1 along it becomes.

  /// Its layout, with so many axes, given the operand's.
  Layout of(const Layout& operand, std::size_t rank) const;
};

/// The operand's items in C order, under another shape.
struct Reshape {};

/// A reduction along short axes, written out as element-wise code.
struct Unroll {
  std::vector<bool> reduced;
  const Function* combine = nullptr;
};

/// A reduction that has not run yet.
struct Reduction {
  std::vector<bool> reduced;
  std::vector<std::size_t> order;  ///< In which it takes the operand's axes. It is fixed at the call.
  Reducer reducer;
  Layout layout;           ///< Of the result in its storage.
  bool is_serial = false;  ///< Each output runs it by itself, so it is a map. That too is fixed at the call.
  bool was_taken_in = false;  ///< A reader has run it within its own kernel, and left it pending.
  std::shared_ptr<Storage> placeholder{};  ///< Stands for that storage in the expressions of a plan.
};

/// Lays out an array's items anew.
using Move = std::function<Layout(Layout)>;

/// An operation with kernels of its own, which runs when its result is first used.
struct Postponed {
  std::function<Array(const std::vector<Array>& operands)> compute{};
  /// Gives a view of the result of one operand, as view() would, if that is cheaper than all of it.
  std::function<std::optional<Array>(const Array& operand, const Shape& shape, const Move& move)>
      compute_view{};
  int views = 0;  ///< That it has given so.
  /// Gives the items of code whose `own_input` is the result, if it can do so without storing that.
  std::function<std::optional<Array>(const std::vector<Array>& operands, const Expression& code,
                                     std::size_t own_input)>
      compute_with{};
  /// With this, it is an epilogue (see epilogue.hpp) and has none of the functions.
  std::shared_ptr<const Expression> epilogue{};
  std::shared_ptr<Storage> placeholder{};  ///< Stands for the operation's result in its epilogues.
  // From these and the operands, a checkpoint has the functions made again.
  std::string_view name{};
  std::vector<std::int64_t> settings{};
};

/// No less than what a node's code has when it is flattened.
struct CodeSize {
  int instructions = 0;
  int inputs = 0;

  static CodeSize of(const Expression& expression);
  CodeSize& operator+=(const CodeSize& other);
  /// Its share of what one kernel holds, counted in instructions.
  int weight() const;
};

using Definition = std::variant<Expression, Apply, View, Reshape, Unroll, Reduction, Postponed>;

/// What an Array refers to. Evaluation turns it into a leaf with the same items. Only its engine, shape and
/// type may be read without the engine's lock.
struct Node : std::enable_shared_from_this<Node> {
  Node(std::shared_ptr<Engine> owner, Shape extents, DType type, Definition how,
       std::vector<NodeRef> from = {});

  std::shared_ptr<Engine> engine;
  Shape shape;
  DType dtype;
  Definition definition;
  std::vector<NodeRef> operands;
  /// What a leaf was before it was transposed into C order. Reductions go on reading that, and keep their
  /// bits.
  std::shared_ptr<const Expression> as_written{};
  std::weak_ptr<Storage> wrapped_copy{};  ///< Of shared_wrapped_copy().

  std::uint64_t serial;     ///< It rises with each node that is made.
  Fingerprint fingerprint;  ///< Nodes with equal ones have equal items.
  CodeSize code_size{};
  int height = 0;          ///< The longest way down to a leaf or a reduction.
  std::int64_t round = 0;  ///< The reductions on the longest way down to an array that a map has stored.
  int step = 0;            ///< Its number in the Explanation of the job that has made it.
  bool reads_borrowed = false;
  bool was_read_lazily = false;     ///< A reader has computed it for itself while the caller held it.
  bool was_stored_to_load = false;  ///< By store_with_its_loop().
  bool is_loop_variable = false;    ///< It was stored in order to cut a loop's history.
  std::uint64_t last_walk = 0;      ///< Of nodes_below().

  std::atomic<int> refs = 0;  ///< The NodeRefs to it.
  bool is_common = false;     ///< All the ranks of a cluster know it.
  bool is_measured = false;   ///< Something may have been derived from its shape. Use it through atomic_ref.

  template <class Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&definition);
  }
  /// The input, if it is a leaf that views stored items.
  const Input* as_view() const { return as<Expression>() != nullptr ? as<Expression>()->as_view() : nullptr; }
  /// Whether it is a leaf that only loads or gives a constant, which evaluation cannot simplify.
  bool is_simple() const {
    const auto* leaf = as<Expression>();
    return leaf != nullptr && leaf->code.size() == 1 && !leaf->has_extensions();
  }
  bool is_pending() const { return as<Reduction>() != nullptr || as<Postponed>() != nullptr; }
  /// Whether an Array refers to it.
  bool is_held() const { return weak_from_this().use_count() > refs; }
  std::int64_t size() const;
  /// Whether its items would leave room on a device for other work.
  bool fits(const MemoryPlan& memory) const;
  /// What it adds to the code of its operands.
  int own_instructions() const;

  /// Gives it the fingerprint of how it was written, unless it reads a borrowed buffer, whose items may
  /// change.
  void identify(const Fingerprint& written) {
    if (!reads_borrowed) fingerprint = written;
  }
  /// Lets an expression of the same items replace the definition and the operands.
  void become_leaf(Expression expression);
  /// Call it before the items are changed in place.
  void renew();
};

/// Opens and makes the public handles.
struct Handles {
  static const std::shared_ptr<Node>& node(const Array& x) {
    std::atomic_ref(x.node_->is_measured).store(true, std::memory_order_relaxed);
    return x.node_;
  }
  static const std::shared_ptr<Engine>& engine(const Context& context) { return context.engine_; }
  static const std::shared_ptr<Messenger>& messenger(const Cluster& cluster) { return cluster.messenger_; }
  /// The variant in an Index or an Argument.
  template <class Holder>
  static const auto& held(const Holder& holder) {
    return holder.value_;
  }
  static Array array(std::shared_ptr<Node> node) { return Array(std::move(node)); }
  static Context context(std::shared_ptr<Engine> engine) { return {std::move(engine), nullptr}; }
};

inline const std::shared_ptr<Engine>& engine_of(const Context& context) { return Handles::engine(context); }
inline const std::shared_ptr<Engine>& engine_of(const Array& x) { return Handles::node(x)->engine; }

std::vector<Array> operand_arrays(const Node& node);

/// A leaf.
Array make_array(std::shared_ptr<Engine> engine, Expression expression);
/// All of a storage, in C order.
Expression stored(Shape shape, std::shared_ptr<Storage> storage);
/// The int64 array whose items are their own addresses under `layout`.
Array addresses(std::shared_ptr<Engine> engine, Shape shape, Layout layout);

/// The roots and the nodes below them, each once. `descends` says whether to go on to a node's operands, and
/// must not walk the graph itself.
std::vector<Node*> nodes_below(std::span<Node* const> roots,
                               const std::function<bool(const Node&)>& descends);

/// The storages that these nodes refer to themselves, once for each reference.
std::vector<const std::shared_ptr<Storage>*> storages_of(const std::vector<Node*>& nodes);
/// Those of the root and of all the nodes below it.
std::vector<const std::shared_ptr<Storage>*> storages_below(Node& root);

/// Refuses an array of another context.
void check_engine(std::string_view function, const Array& x, const std::shared_ptr<Engine>& engine);

}  // namespace tilecl::detail
