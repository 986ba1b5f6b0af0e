#pragma once

#include <atomic>
#include <memory>
#include <tilecl/array.hpp>

#include "host/codegen/expression.hpp"
#include "host/engine/engine.hpp"

namespace tilecl::detail {

/// What an Array refers to. Evaluation replaces the expression by an equal one, under the engine's lock.
struct Node {
  std::shared_ptr<Engine> engine;
  Shape shape;
  DType dtype;
  Expression expression;
  bool is_common = false;    ///< All the ranks of a cluster know it.
  bool is_measured = false;  ///< Something may have been derived from its shape. Use it through atomic_ref.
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

Array make_array(std::shared_ptr<Engine> engine, Expression expression);
/// All of a storage, in C order.
Expression stored(Shape shape, std::shared_ptr<Storage> storage);
/// The int64 array whose items are their own addresses under `layout`.
Array addresses(std::shared_ptr<Engine> engine, Shape shape, Layout layout);
/// A copy of the array's present expression.
Expression expression_of(const Array& x);

/// The array with its items laid out anew; `move` maps each old layout to the new one.
template <class Move>
Array view(const Array& x, Shape shape, Move move) {
  return make_array(engine_of(x), viewed(expression_of(x), std::move(shape), move));
}

/// The view of the items of x that lie in the box.
Array part_of(const Array& x, const Box& box);

/// Refuses a shape that x does not broadcast to.
Array broadcast_to(std::string_view function, const Array& x, const Shape& shape);
/// Refuses an array of another context.
void check_engine(std::string_view function, const Array& x, const std::shared_ptr<Engine>& engine);

}  // namespace tilecl::detail
