#pragma once

#include <tilecl/sparse.hpp>
#include <unordered_set>

#include "interpreter.hpp"

// The C++ halves of the package's classes. The GIL guards them.
namespace tilecl::python {

struct ContextHolder {
  Owned<Context> context;
};

/// The handle in one of the package's contexts. It lasts as long as that object.
inline const Context& context_in(nb::handle object) {
  return *nb::cast<const ContextHolder&>(object).context;
}

/// An array that owns its items holds their value, which each write replaces. A view has such an array as its
/// base, and holds its own part of that value only until the next write.
class ArrayHolder {
 public:
  ArrayHolder(Array value, nb::object context) : value_(std::move(value)), context_(std::move(context)) {}
  ArrayHolder(const ArrayHolder&) = delete;
  ArrayHolder& operator=(const ArrayHolder&) = delete;
  ~ArrayHolder();

  /// Null for any other object.
  static ArrayHolder* of(nb::handle object);
  /// A new object of the package's type.
  static nb::object make(Array value, nb::handle context);

  const nb::object& context() const { return context_; }
  /// It is None unless this is a view.
  nb::object base() const { return base_.is_valid() ? base_ : nb::none(); }
  bool has_value() const { return static_cast<bool>(value_); }
  /// The present items. The reference lasts until the GIL is released or Python code runs.
  const Array& value();

  /// Takes its value for a part of the present items of `source`, or of the base of that.
  void view(nb::handle source);
  /// For a view: holds `value` as its part of the base's present items.
  void renew(Array value);

  /// Has an array's value for writing. Meanwhile the array holds none, so the items have one owner.
  class Loan {
   public:
    explicit Loan(ArrayHolder& holder);
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() { holder_.value_ = std::move(value_); }

    Array& value() { return *value_; }

   private:
    ArrayHolder& holder_;
    Owned<Array> value_;
  };

 private:
  Owned<Array> value_;
  nb::object context_;
  nb::object base_;
  std::unordered_set<ArrayHolder*> views_;  ///< Those that hold a value.
};

struct SparseHolder {
  Owned<Sparse> matrix;
  nb::object context;

  static SparseHolder* of(nb::handle object);
  static nb::object make(Sparse matrix, nb::handle context);
};

}  // namespace tilecl::python
