#include "convert.hpp"

#include <nanobind/stl/complex.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <tilecl/error.hpp>

namespace tilecl::python {
namespace {

bool is_sequence(nb::handle object) { return PyTuple_Check(object.ptr()) || PyList_Check(object.ptr()); }

/// Python's own limit also ends the walk through a list that holds itself.
class Descent {
 public:
  Descent() {
    if (Py_EnterRecursiveCall(" while reading nested lists") != 0) nb::raise_python_error();
  }
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;
  ~Descent() { Py_LeaveRecursiveCall(); }
};

nb::object first_held(nb::handle object) {
  if (ArrayHolder::of(object) != nullptr || SparseHolder::of(object) != nullptr) return nb::borrow(object);
  if (!is_sequence(object)) return {};
  const Descent descent;
  for (const nb::handle item : object) {
    if (nb::object found = first_held(item); found.is_valid()) return found;
  }
  return {};
}

/// Such a list has a type of its own, as plain numbers do not.
bool is_list_of_scalars(nb::handle object) {
  if (!PyList_Check(object.ptr()) || nb::len(object) == 0) return false;
  return std::all_of(object.begin(), object.end(),
                     [](nb::handle item) { return nb::isinstance(item, package.scalar_type); });
}

bool holds_floats(const Array& x) {
  const std::string_view name = name_of(x.dtype());
  return name.find("float") != std::string_view::npos || name.starts_with("complex");
}

}  // namespace

std::optional<Number> to_number(nb::handle object) {
  PyObject* const raw = object.ptr();
  if (PyFloat_CheckExact(raw)) return PyFloat_AsDouble(raw);
  if (PyBool_Check(raw)) return raw == Py_True;
  if (PyComplex_CheckExact(raw)) return nb::cast<std::complex<double>>(object);
  if (!PyLong_CheckExact(raw)) return std::nullopt;
  if (std::int64_t whole = 0; nb::try_cast(object, whole)) return whole;
  if (std::uint64_t large = 0; nb::try_cast(object, large)) return large;
  return std::nullopt;
}

Converter::Converter(nb::handle context, nb::handle arguments, bool keeps_types) : keeps_types_(keeps_types) {
  first_ = first_held(arguments);
  if (!context.is_none()) {
    context_ = nb::borrow(context);
  } else if (!first_.is_valid()) {
    context_ = call_python(package.current_context);
  } else {
    const ArrayHolder* array = ArrayHolder::of(first_);
    context_ = array != nullptr ? array->context() : SparseHolder::of(first_)->context;
  }
}

bool Converter::add_known(std::vector<Value>& values, nb::handle object) {
  if (ArrayHolder* array = ArrayHolder::of(object)) {
    values.emplace_back(array->value());
  } else if (const std::optional<Number> number = to_number(object)) {
    values.emplace_back(*number);
  } else if (object.is_none()) {
    values.emplace_back();
  } else if (PyUnicode_Check(object.ptr())) {
    values.emplace_back(nb::cast<std::string>(object));
  } else if (const SparseHolder* sparse = SparseHolder::of(object)) {
    values.emplace_back(*sparse->matrix);
  } else if (PyLong_CheckExact(object.ptr())) {
    ArrayHolder* first = first_.is_valid() ? ArrayHolder::of(first_) : nullptr;
    if (first == nullptr || !holds_floats(first->value()))
      throw Error(ErrorKind::usage, "a Python int passes the limit of 64 bits; write it as a float",
                  ErrorCause::overflow);
    values.emplace_back(nb::cast<double>(nb::float_(object)));
  } else if (is_sequence(object) && !keeps_types_ && !is_list_of_scalars(object)) {
    const Descent descent;
    Owned items{std::vector<Value>()};
    for (const nb::handle item : object) add(*items, item);
    values.push_back(PyList_Check(object.ptr()) ? Value::list_of(items.take())
                                                : Value::tuple_of(items.take()));
  } else {
    return false;
  }
  return true;
}

void Converter::add(std::vector<Value>& values, nb::handle object) {
  if (!add_known(values, object) &&
      !add_known(values, call_python(package.adapt, object, context_, keeps_types_)))
    nb::raise_type_error("tilecl does not take a %s", nb::inst_name(object).c_str());
}

Owned<Operand> Converter::operand(nb::handle object) {
  Owned values{std::vector<Value>()};
  add(*values, object);
  const Value& value = values->front();
  if (value.number() != nullptr) return Owned<Operand>(*value.number());
  if (value.array() != nullptr) return Owned<Operand>(*value.array());
  nb::raise_type_error("an array or a number is needed, not a %s", nb::inst_name(object).c_str());
}

Owned<Values> Converter::named_values(const nb::dict& objects) {
  Owned named{Values()};
  Owned values{std::vector<Value>()};
  for (const auto [name, object] : objects) {
    add(*values, object);
    named->emplace(nb::cast<std::string>(name), values->back());
  }
  return named;
}

Owned<std::vector<Index>> to_index(const nb::tuple& index) {
  Owned result{std::vector<Index>()};
  result->reserve(index.size());
  for (const nb::handle item : index) {
    if (PySlice_Check(item.ptr())) {
      // A bound that is left out comes as the farthest one.
      Py_ssize_t start = 0;
      Py_ssize_t stop = 0;
      Py_ssize_t step = 0;
      if (PySlice_Unpack(item.ptr(), &start, &stop, &step) != 0) nb::raise_python_error();
      result->emplace_back(Slice{start, stop, step});
    } else if (item.is_none()) {
      result->emplace_back(NewAxis{});
    } else if (item.is(Py_Ellipsis)) {
      result->emplace_back(Ellipsis{});
    } else if (ArrayHolder* array = ArrayHolder::of(item)) {
      result->emplace_back(array->value());
    } else {
      result->emplace_back(PyNumber_AsSsize_t(item.ptr(), PyExc_IndexError));
      if (PyErr_Occurred() != nullptr) nb::raise_python_error();
    }
  }
  return result;
}

nb::object to_python(const Value& value, nb::handle context) {
  if (const Array* array = value.array()) return ArrayHolder::make(*array, context);
  if (const Sparse* matrix = value.sparse()) return SparseHolder::make(*matrix, context);
  if (const Number* number = value.number())
    return std::visit([](const auto& plain) { return nb::cast(plain); }, number->value());
  if (const std::string* text = value.text()) return nb::cast(*text);
  if (value.is_none()) return nb::none();
  nb::list items;
  for (const Value& item : *value.tuple()) items.append(to_python(item, context));
  if (value.is_list()) return items;
  const std::vector<std::string> names = value.item_names();
  return names.empty() ? nb::tuple(items)
                       : call_python(package.named_tuple, nb::tuple(nb::cast(names)), items);
}

nb::tuple to_python(const Shape& shape) {
  auto extents = nb::steal<nb::tuple>(PyTuple_New(std::ssize(shape)));
  for (Py_ssize_t axis = 0; axis < std::ssize(shape); ++axis)
    PyTuple_SetItem(extents.ptr(), axis, PyLong_FromLongLong(shape[axis]));
  return extents;
}

Buffer::Buffer(nb::handle object, bool is_written) {
  if (PyObject_GetBuffer(object.ptr(), &view_, PyBUF_C_CONTIGUOUS | (is_written ? PyBUF_WRITABLE : 0)) != 0)
    nb::raise_python_error();
}

}  // namespace tilecl::python
