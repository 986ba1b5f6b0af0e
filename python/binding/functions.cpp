#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <chrono>

#include "convert.hpp"
#include "parts.hpp"

namespace tilecl::python {
namespace {

/// The objects among which a call looks for its first array.
nb::object context_givers(const nb::tuple& arguments, const nb::dict& keywords) {
  if (!arguments.empty() && ArrayHolder::of(arguments[0]) != nullptr) return arguments[0];
  return nb::make_tuple(arguments, keywords.values());
}

nb::object call(std::string_view name, const nb::tuple& arguments, const nb::dict& keywords,
                nb::handle context, bool keeps_types) {
  Converter converter(context, context_givers(arguments, keywords), keeps_types);
  Owned values{std::vector<Value>()};
  values->reserve(arguments.size() + keywords.size());
  for (const nb::handle argument : arguments) converter.add(*values, argument);
  std::vector<std::string> words;
  for (const auto [word, argument] : keywords) {
    words.push_back(nb::cast<std::string>(word));
    converter.add(*values, argument);
  }
  const Context& target = context_in(converter.context());
  return to_python(*run([&] { return call_function(target, name, values.take(), words); }),
                   converter.context());
}

/// The base of the package's ufuncs, which takes their usual call without any Python code.
struct Ufunc {
  std::string row;
  std::size_t inputs;
};

nb::object call_ufunc(nb::pointer_and_handle<Ufunc> self, const nb::args& inputs, const nb::kwargs& options) {
  if (!options.empty() || inputs.size() != self.p->inputs)
    return in_python([&] { return self.h.attr("_call_with_options")(inputs, **options); });
  nb::object result = call(self.p->row, inputs, options, nb::none(), true);
  return ArrayHolder::of(result) != nullptr ? result : call_python(self.h.attr("_as_scalar"), result);
}

nb::object evaluate_expression(std::string_view expression, const nb::dict& names) {
  Converter converter(nb::none(), names.values(), false);
  Owned<Values> values = converter.named_values(names);
  const Context& target = context_in(converter.context());
  return to_python(*run([&] { return evaluate(target, expression, values.take()); }), converter.context());
}

/// A run asks far more often than it is worth taking the GIL.
std::function<bool()> asked_now_and_then(nb::handle question) {
  using Clock = std::chrono::steady_clock;
  return [question, next = Clock::time_point::min()]() mutable {
    if (Clock::now() < next) return false;
    next = Clock::now() + std::chrono::milliseconds(20);
    const Callback callback;
    return call_python(question).is(nb::bool_(true));
  };
}

nb::dict run_job(const Job& job, const nb::dict& given, nb::handle show,
                 const std::filesystem::path& checkpoint, double every, nb::handle should_suspend) {
  RunOptions options{.checkpoint = checkpoint,
                     .checkpoint_every = every,
                     .should_suspend = asked_now_and_then(should_suspend)};
  options.on_print = [show](std::string_view line) {
    const Callback callback;
    call_python(show, nb::bytes(line.data(), line.size()));
  };
  Converter converter(nb::none(), given.values(), false);
  Owned<Values> values = converter.named_values(given);
  const Context& target = context_in(converter.context());
  const Owned<Values> results = run([&] { return job.run(target, values.take(), options); });
  nb::dict objects;
  for (const auto& [name, value] : *results) objects[name.c_str()] = to_python(value, converter.context());
  return objects;
}

nb::list tune_job(const Job& job, const nb::dict& given, double seconds, double tolerance) {
  Converter converter(nb::none(), given.values(), false);
  Owned<Values> values = converter.named_values(given);
  const Context& target = context_in(converter.context());
  nb::list rows;
  for (const KernelTrial& trial : run([&] {
                                    return job.tune(target, values.take(), {seconds, tolerance});
                                  }).take())
    rows.append(nb::make_tuple(trial.step, trial.defines, trial.seconds, trial.fault, trial.is_best));
  return rows;
}

}  // namespace

void bind_functions(nb::module_& module) {
  using nb::arg;
  module.def("call", call, arg(), arg(), arg(), arg().none(), arg());
  nb::class_<Ufunc>(module, "Ufunc")
      .def(nb::init<std::string, std::size_t>())
      .def_ro("_row", &Ufunc::row)
      .def_ro("nin", &Ufunc::inputs)
      .def("__call__", call_ufunc);
  module.def("evaluate", evaluate_expression);
  module.def("functions", [] {
    nb::dict rows;
    for (const FunctionInfo& row : functions())
      rows[row.name.c_str()] = nb::make_tuple(row.signature, row.summary, row.lacks);
    return rows;
  });
  nb::class_<Job>(module, "Job")
      .def_static("from_file", Job::from_file)
      .def_static("from_text", Job::from_text)
      .def("copy", [](const Job& job) { return job; })
      .def("set_input", &Job::set_input)
      .def("set_output", &Job::set_output)
      .def("tune", tune_job)
      .def("run", run_job);
}

}  // namespace tilecl::python
