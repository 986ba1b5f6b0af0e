#pragma once

#include <span>
#include <tilecl/job.hpp>
#include <vector>

#include "holders.hpp"

// Python's objects as tilecl's values, and back.
namespace tilecl::python {

/// For exactly Python's bool, int, float and complex. Nothing for others, and for an int of over 64 bits.
std::optional<Number> to_number(nb::handle object);

/// Converts the arguments of one call.
class Converter {
 public:
  /// Without a `context`, it is that of the first array among the `arguments`, or else the current one. With
  /// `keeps_types`, NumPy's scalars become arrays, and otherwise plain numbers.
  Converter(nb::handle context, nb::handle arguments, bool keeps_types);

  const nb::object& context() const { return context_; }
  /// Appends the object's value.
  void add(std::vector<Value>& values, nb::handle object);
  Owned<Operand> operand(nb::handle object);
  Owned<Values> named_values(const nb::dict& objects);

 private:
  bool add_known(std::vector<Value>& values, nb::handle object);

  nb::object context_;
  bool keeps_types_;
  nb::object first_;  ///< Of the arrays. If it is of floats, an int may have any size.
};

/// The index holds only integers, slices, None, ... and arrays.
Owned<std::vector<Index>> to_index(const nb::tuple& index);

nb::object to_python(const Value& value, nb::handle context);
nb::tuple to_python(const Shape& shape);

/// The memory of a contiguous Python object.
class Buffer {
 public:
  Buffer(nb::handle object, bool is_written);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(&view_); }

  std::span<std::byte> bytes() const {
    return {static_cast<std::byte*>(view_.buf), static_cast<std::size_t>(view_.len)};
  }

 private:
  Py_buffer view_{};
};

}  // namespace tilecl::python
