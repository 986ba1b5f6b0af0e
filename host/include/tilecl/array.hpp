#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <tilecl/context.hpp>
#include <tilecl/dtype.hpp>
#include <tilecl/number.hpp>
#include <variant>
#include <vector>

namespace tilecl {
namespace detail {
struct Node;
}

/// The extents of the axes, outermost first.
using Shape = std::vector<std::int64_t>;

/// Python's start:stop:step. `Slice{}` is a whole axis.
struct Slice {
  std::optional<std::int64_t> start{};
  std::optional<std::int64_t> stop{};
  std::int64_t step = 1;
};
/// Python's None in an index.
struct NewAxis {};
/// Python's ... in an index.
struct Ellipsis {};

class Array;

/// What one position of an index holds. An array there is a mask or holds positions, by NumPy's rules.
class Index {
 public:
  template <std::integral T>
  Index(T position) : value_(static_cast<std::int64_t>(position)) {}
  Index(Slice slice) : value_(slice) {}
  Index(NewAxis axis) : value_(axis) {}
  Index(Ellipsis rest) : value_(rest) {}
  Index(const Array& items);

 private:
  friend struct detail::Handles;
  std::variant<std::int64_t, Slice, NewAxis, Ellipsis, std::shared_ptr<const Array>> value_;
};

class Operand;

/// An n-dimensional array of any size. It is a value: copying one is cheap, and no write shows through a
/// copy. Element-wise work, views and reductions are put off until something needs their result, and then
/// fused.
class TILECL_API Array {
 public:
  const Shape& shape() const;
  DType dtype() const;
  std::int64_t size() const;
  int ndim() const { return static_cast<int>(shape().size()); }
  Context context() const;

  /// x[1:, None, 3] is x[{Slice{1}, NewAxis{}, 3}].
  Array operator[](const std::vector<Index>& index) const;
  Array operator[](std::initializer_list<Index> index) const { return (*this)[std::vector(index)]; }
  Array operator[](const Index& index) const { return (*this)[std::vector{index}]; }

  /// x[index] = value, broadcast and cast to fit. Among repeated positions the last wins.
  void assign(const std::vector<Index>& index, const Operand& value);

  /// Starts computing the items and keeps them, in C order, so that later uses do not compute them again.
  Array eval() const;

  /// Copies the items out in C order, cast to `dtype`. The destination must have exactly their size.
  void read(DType dtype, std::span<std::byte> destination) const;

  template <Element T>
  void read(std::span<T> destination) const {
    read(dtype_of<T>(), std::as_writable_bytes(destination));
  }

  /// All the items, as read() gives them.
  template <Element T>
  std::vector<T> to_vector() const {
    if constexpr (std::is_same_v<T, bool>) {
      std::vector<unsigned char> flags(size());
      read(DType::boolean, std::as_writable_bytes(std::span(flags)));
      return {flags.begin(), flags.end()};
    } else {
      std::vector<T> items(size());
      read(std::span(items));
      return items;
    }
  }

  /// The only item.
  template <Element T>
  T item() const {
    T value{};
    read(std::span(&value, 1));
    return value;
  }

 private:
  friend struct detail::Handles;
  explicit Array(std::shared_ptr<detail::Node> node) : node_(std::move(node)) {}

  std::shared_ptr<detail::Node> node_;
};

inline Index::Index(const Array& items) : value_(std::make_shared<const Array>(items)) {}

/// As Array::eval() for each, but they share kernels wherever they can.
TILECL_API void eval_together(const std::vector<Array>& arrays);

/// An argument that may be an array or a plain number.
class Operand {
 public:
  Operand(Array array) : value_(std::move(array)) {}
  Operand(Number number) : value_(number) {}
  template <Element T>
  Operand(T number) : value_(Number(number)) {}

  /// Null if it is the other kind.
  const Array* array() const { return std::get_if<Array>(&value_); }
  const Number* number() const { return std::get_if<Number>(&value_); }

 private:
  std::variant<Array, Number> value_;
};

/// Some of an array's axes; negative ones count from the end. By default it is NumPy's None.
class Axes {
 public:
  Axes() = default;
  Axes(int axis) : list_(std::vector{axis}) {}
  Axes(std::initializer_list<int> axes) : list_(axes) {}
  Axes(std::vector<int> axes) : list_(std::move(axes)) {}

  const std::optional<std::vector<int>>& list() const { return list_; }

 private:
  std::optional<std::vector<int>> list_;
};

}  // namespace tilecl
