#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cmath>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/opencl.hpp>
#include <tilecl/reshape.hpp>

#include "convert.hpp"
#include "parts.hpp"

namespace tilecl::python {
namespace {

using Positions = std::tuple<Shape, Shape, std::int64_t>;
using Operation = Array (*)(const Operand&, const Operand&);

/// A new array, of which `work` computes the value from this one's.
template <class Work>
nb::object derived(ArrayHolder& self, Work work) {
  Owned<Array> x(self.value());
  return ArrayHolder::make(run([&] { return work(x.take()); }).take(), self.context());
}

template <class Work>
void use(ArrayHolder& self, Work work) {
  Owned<Array> x(self.value());
  perform([&] { work(x.take()); });
}

/// The caller holds the context's lock for writes.
template <class Work>
void write(ArrayHolder& self, nb::handle value, Work work) {
  Owned<Operand> items = Converter(self.context(), nb::find(self), true).operand(value);
  std::optional<ArrayHolder::Loan> loan(self);
  perform([&] { work(loan->value(), items.take()); }, [&] { loan.reset(); });
}

Strided strided(const Positions& positions) { return std::make_from_tuple<Strided>(positions); }

enum class Role { left, right, comparison };

/// For one of tilecl's arrays or a plain number. Integers compare with an int of any size.
Owned<Operand> usual_operand(ArrayHolder& self, nb::handle other, Role role) {
  if (ArrayHolder* array = ArrayHolder::of(other)) return Owned<Operand>(array->value());
  if (const std::optional<Number> number = to_number(other)) return Owned<Operand>(*number);
  if (role == Role::comparison && PyLong_CheckExact(other.ptr()) &&
      name_of(self.value().dtype()).find("int") != std::string_view::npos)
    return Owned<Operand>(nb::borrow(other) < nb::int_(0) ? -HUGE_VAL : HUGE_VAL);
  return {};
}

void add_operator(nb::class_<ArrayHolder>& type, const std::string& name, Operation operation, Role role) {
  const auto apply = [=](ArrayHolder& self, nb::handle other) {
    Owned<Operand> theirs = usual_operand(self, other, role);
    if (!theirs) {
      const nb::object owner = nb::find(self);
      if (nb::object result = call_python(owner.attr("_special_operation"), name.c_str(), other);
          !result.is_none())
        return result;
      theirs = Converter(self.context(), owner, true).operand(other);
    }
    return derived(self, [&](const Operand& own) {
      return role == Role::right ? operation(theirs.take(), own) : operation(own, theirs.take());
    });
  };
  type.def(name.c_str(), apply, nb::arg().none());
}

void add_operators(nb::class_<ArrayHolder>& type) {
  using Named = std::pair<std::string, Operation>;
  for (const auto& [name, operation] :
       {Named{"add", operator+}, Named{"sub", operator-}, Named{"mul", operator*}, Named{"truediv", operator/},
        Named{"floordiv", floor_divide}, Named{"mod", operator%}, Named{"pow", power}, Named{"and", operator&},
        Named{"or", operator|}, Named{"xor", operator^}, Named{"lshift", operator<<}, Named{"rshift", operator>>}}) {
    add_operator(type, "__" + name + "__", operation, Role::left);
    add_operator(type, "__r" + name + "__", operation, Role::right);
  }
  for (const auto& [name, operation] :
       {Named{"__eq__", operator==}, Named{"__ne__", operator!=}, Named{"__lt__", operator<},
        Named{"__le__", operator<=}, Named{"__gt__", operator>}, Named{"__ge__", operator>=}})
    add_operator(type, name, operation, Role::comparison);
  type.def("__neg__", [](ArrayHolder& self) { return derived(self, [](const Array& x) { return -x; }); });
  type.def("__invert__", [](ArrayHolder& self) { return derived(self, [](const Array& x) { return ~x; }); });
  type.def("__abs__", [](ArrayHolder& self) { return derived(self, [](const Array& x) { return abs(x); }); });
}

void add_reading(nb::class_<ArrayHolder>& type) {
  type.def_prop_ro(
          "shape", [](ArrayHolder& self) { return to_python(self.value().shape()); },
          "The extents of the axes.")
      .def_prop_ro(
          "ndim", [](ArrayHolder& self) { return self.value().ndim(); }, "The count of axes.")
      .def_prop_ro(
          "size", [](ArrayHolder& self) { return self.value().size(); }, "The count of items.")
      .def_prop_ro("device", &ArrayHolder::context, "The Context that holds it.")
      .def_prop_ro("base", &ArrayHolder::base, "The array whose items it shows, or None if it owns them.")
      .def_prop_ro("_type_name", [](ArrayHolder& self) { return name_of(self.value().dtype()); })
      .def_prop_ro("_has_value", &ArrayHolder::has_value)
      .def("_copy", [](ArrayHolder& self) { return ArrayHolder::make(self.value(), self.context()); });
  type.def("_read", [](ArrayHolder& self, nb::handle destination) {
    const Buffer memory(destination, true);
    use(self, [&](const Array& x) { x.read(x.dtype(), memory.bytes()); });
  });
  type.def("_pick", [](ArrayHolder& self, const nb::tuple& items) {
    Owned<std::vector<Index>> index = to_index(items);
    return derived(self, [&](const Array& x) { return x[index.take()]; });
  });
  type.def("_transposed",
           [](ArrayHolder& self) { return derived(self, [](const Array& x) { return transpose(x); }); });
  type.def("_reshaped", [](ArrayHolder& self, const Shape& shape) {
    return derived(self, [&](const Array& x) { return reshape(x, shape); });
  });
  type.def("_pick_strided", [](ArrayHolder& self, const Positions& positions) {
    return derived(self, [&](const Array& x) { return as_strided(x, strided(positions)); });
  });
}

void add_writing(nb::class_<ArrayHolder>& type) {
  type.def("_view", &ArrayHolder::view);
  type.def("_renew", [](ArrayHolder& self, ArrayHolder& part) { self.renew(part.value()); });
  type.def("_replace", [](ArrayHolder& self, ArrayHolder& other) {
    Owned<Array> items(other.value());
    std::swap(ArrayHolder::Loan(self).value(), *items);
  });
  type.def("_assign", [](ArrayHolder& self, const nb::tuple& items, nb::handle value) {
    Owned<std::vector<Index>> index = to_index(items);
    write(self, value, [&](Array& x, const Operand& given) { x.assign(index.take(), given); });
  });
  type.def("_assign_strided", [](ArrayHolder& self, const Positions& positions, nb::handle value) {
    write(self, value, [&](Array& x, const Operand& given) { assign_strided(x, strided(positions), given); });
  });
}

// NOLINTNEXTLINE(performance-no-int-to-ptr): PyOpenCL gives its handles as integers.
cl_mem buffer_at(std::uintptr_t handle) { return reinterpret_cast<cl_mem>(handle); }

}  // namespace

void bind_arrays(nb::module_& module) {
  nb::class_<ArrayHolder> type(module, "Array");
  add_reading(type);
  add_writing(type);
  add_operators(type);

  module.def("compute", [](const nb::list& objects) {
    Owned arrays{std::vector<Array>()};
    for (const nb::handle object : objects) arrays->push_back(nb::cast<ArrayHolder&>(object).value());
    perform([&] { eval_together(arrays.take()); });
  });
  module.def("upload", [](nb::handle context, std::string_view dtype, const Shape& shape, nb::handle items) {
    const Context& target = context_in(context);
    const Buffer memory(items, false);
    return ArrayHolder::make(
        run([&] { return array(target, dtype_named(dtype), memory.bytes(), shape); }).take(), context);
  });
  module.def("borrow", [](nb::handle context, std::string_view dtype, const Shape& shape,
                          std::uintptr_t buffer) {
    const Context& target = context_in(context);
    return ArrayHolder::make(
        run([&] { return borrow(target, buffer_at(buffer), dtype_named(dtype), shape); }).take(), context);
  });
  module.def("copy_to", [](ArrayHolder& source, std::uintptr_t buffer) {
    use(source, [&](const Array& x) { copy_to(x, buffer_at(buffer)); });
  });

  nb::class_<SparseHolder>(module, "Sparse")
      .def_prop_ro("shape", [](const SparseHolder& self) { return to_python(self.matrix->shape()); })
      .def_prop_ro("_type_name", [](const SparseHolder& self) { return name_of(self.matrix->dtype()); })
      .def_ro("device", &SparseHolder::context)
      .def("_replace",
           [](SparseHolder& self, const SparseHolder& other) { self.matrix = Owned(*other.matrix); });
}

}  // namespace tilecl::python
