#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <map>
#include <tilecl/program.hpp>

#include "convert.hpp"
#include "parts.hpp"

namespace tilecl::python {
namespace {

using Paths = std::vector<std::filesystem::path>;

struct ProgramHolder {
  Owned<Program> program;
  nb::object context;
};

struct KernelHolder {
  Owned<Kernel> kernel;
};

void compile(ProgramHolder* holder, nb::object context, const std::string& source, const Paths& files,
             const std::map<std::string, std::string>& defines, const Paths& include,
             const std::string& flags) {
  const Context& target = context_in(context);
  const ProgramOptions options{defines, include, flags};
  new (holder) ProgramHolder{run([&] {
                               return files.empty() ? Program::from_text(target, source, options)
                                                    : Program::from_files(target, files, options);
                             }),
                             std::move(context)};
}

nb::object call_fused(const ProgramHolder& self, const std::string& name, const nb::tuple& arguments) {
  Converter converter(self.context, arguments, true);
  Owned operands{std::vector<Operand>()};
  for (const nb::handle argument : arguments) operands->push_back(converter.operand(argument).take());
  return ArrayHolder::make(run([&] { return self.program->call(name, operands.take()); }).take(),
                           self.context);
}

nb::object reduce_with(const ProgramHolder& self, ArrayHolder& source, const std::string& combine,
                       const std::string& identity, const std::optional<std::vector<int>>& axes,
                       bool keepdims) {
  Owned<Array> x(source.value());
  const auto work = [&] {
    return reduce(x.take(), {combine, identity, *self.program}, axes ? Axes(*axes) : Axes(), keepdims);
  };
  return ArrayHolder::make(run(work).take(), self.context);
}

Number lane_of(nb::handle object) {
  if (const std::optional<Number> number = to_number(object)) return *number;
  nb::raise_type_error("a kernel does not take %s", nb::repr(object).c_str());
}

/// For anything but an array that is written. The room of a `local` pointer comes as a range, and a
/// sampler as a list of its three numbers.
Argument read_argument(nb::handle object) {
  if (ArrayHolder* array = ArrayHolder::of(object)) return array->value();
  if (object.is_none()) return nullptr;
  if (object.type().is(reinterpret_cast<PyObject*>(&PyRange_Type)))
    return Local{static_cast<std::int64_t>(nb::len(object))};
  if (PyBytes_Check(object.ptr())) {
    const Buffer memory(object, false);
    return Bytes{{memory.bytes().begin(), memory.bytes().end()}};
  }
  if (PyList_Check(object.ptr())) {
    const auto numbers = nb::cast<std::vector<int>>(object);
    return Sampler{numbers.at(0) != 0, static_cast<Sampler::Addressing>(numbers.at(1)),
                   static_cast<Sampler::Filter>(numbers.at(2))};
  }
  if (!PyTuple_Check(object.ptr())) return lane_of(object);
  std::vector<Number> lanes;
  for (const nb::handle lane : object) lanes.push_back(lane_of(lane));
  return lanes;
}

/// The `written` arrays own their items, and the caller holds the context's lock for writes. `images` says
/// of some positions whether their image is normalized.
void launch(const KernelHolder& self, const Shape& global, const Shape& local, const Shape& offset,
            bool split, const nb::list& given, const nb::list& written,
            const std::map<std::size_t, bool>& images) {
  const auto is_written = [&](nb::handle object) {
    return std::any_of(written.begin(), written.end(), [&](nb::handle other) { return other.is(object); });
  };
  // A view has to find its part before its base is lent out.
  Owned arguments{std::vector<Argument>()};
  for (const nb::handle object : given)
    arguments->push_back(is_written(object) ? nullptr : read_argument(object));
  std::map<PyObject*, ArrayHolder::Loan> loans;
  for (std::size_t at = 0; at < given.size(); ++at) {
    const nb::object object = given[at];
    if (is_written(object))
      (*arguments)[at] =
          loans.try_emplace(object.ptr(), nb::cast<ArrayHolder&>(object)).first->second.value();
  }
  for (const auto& [at, normalized] : images)
    arguments->at(at) = Argument::image(std::move(arguments->at(at)), normalized);
  perform(
      [&] {
        self.kernel->run({global, local, offset, split}, arguments.take());
      },
      [&] { loans.clear(); });
}

}  // namespace

void bind_programs(nb::module_& module) {
  using nb::arg;
  nb::class_<KernelHolder>(module, "Kernel")
      .def("writes",
           [](const KernelHolder& self, std::size_t parameter) { return self.kernel->writes(parameter); })
      .def("launch", launch);
  nb::class_<ProgramHolder>(module, "Program")
      .def("__init__", compile)
      .def("kernel",
           [](const ProgramHolder& self, const std::string& name) {
             return KernelHolder{run([&] { return self.program->kernel(name); })};
           })
      .def("call", call_fused)
      .def("reduce", reduce_with, arg(), arg(), arg(), arg().none(), arg());
}

}  // namespace tilecl::python
