#pragma once

#include <memory>
#include <string>
#include <tilecl/array.hpp>
#include <tilecl/sparse.hpp>
#include <vector>

namespace tilecl {

namespace detail {
class KernelSteps;
struct Category;
}  // namespace detail

/// What an expression gives: None, a plain number, an array, a sparse matrix, a string or a tuple.
class TILECL_API Value {
 public:
  Value() = default;
  Value(Number number);
  template <Element T>
  Value(T number) : Value(Number(number)) {}
  Value(Array array);
  Value(Sparse matrix);
  Value(std::string text);
  Value(const char* text) : Value(std::string(text)) {}
  static Value tuple_of(std::vector<Value> items);
  /// A list serves wherever a tuple does, except that as an index it means an array.
  static Value list_of(std::vector<Value> items);
  /// A tuple whose items are also its attributes, as those of NumPy's `svd` are.
  static Value named_tuple_of(std::vector<std::string> names, std::vector<Value> items);

  bool is_none() const { return content_ == nullptr; }
  bool is_list() const;
  /// Each is null if the value is of another kind.
  const Number* number() const;
  const Array* array() const;
  const Sparse* sparse() const;
  const std::string* text() const;
  const std::vector<Value>* tuple() const;
  /// Those of a named tuple's items; otherwise none.
  std::vector<std::string> item_names() const;

 private:
  friend class detail::KernelSteps;
  friend struct detail::Category;
  struct Content;
  /// The array in this value, which no copy of the value then shares.
  Array& own_array();
  static Value sequence(std::vector<Value> items, bool is_list, std::vector<std::string> names = {});

  std::shared_ptr<const Content> content_;
};

/// For people: much as NumPy prints it, with the middle of a large array left out. Both give a job's
/// categories as their labels.
TILECL_API std::string to_text(const Value& value);
/// For programs: every item, in nested lists. "nan", "inf" and "-inf" are strings, a complex number is a
/// pair. A sparse matrix is an object with its shape, data, indices and indptr.
TILECL_API std::string to_json(const Value& value);

}  // namespace tilecl
