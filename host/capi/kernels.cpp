#include <algorithm>

#include "host/capi/handles.hpp"
#include "host/job/run/kernel_steps.hpp"
#include "host/job/run/names.hpp"
#include "host/job/run/step_parser.hpp"

struct tilecl_program {
  tilecl::Context context;
  tilecl::Program program;
};

struct tilecl_kernel {
  tilecl::Context context;
  tilecl::detail::KernelStep step;
};

namespace tilecl::detail {
namespace {

ProgramOptions program_options_in(const Context& context, const char* options) {
  const Json given = options_in(options);
  check_keys(given, {"defines", "include", "options"});
  const ProgramEntry entry = parse_build(given, {});
  NameChecker().check(entry);
  Interpreter interpreter(context);
  return program_options(entry, interpreter);
}

/// Moves the handles' values into variables while it lives, so that a sole owner is written in place.
class LentValues {
 public:
  LentValues(Variables& variables, const char* const* names, std::span<tilecl_value* const> handles)
      : handles_(handles) {
    for (std::size_t at = 0; at < handles.size(); ++at) {
      if (std::ranges::count(handles, handles[at]) > 1)
        refuse("the value '{}' also has another name; use one name twice in \"args\"", names[at]);
      if (std::string_view(names[at]) == "block_start") refuse("the name block_start belongs to blocks");
      places_.push_back(&variables[names[at]].emplace());
    }
    swap();
  }
  LentValues(const LentValues&) = delete;
  LentValues& operator=(const LentValues&) = delete;
  ~LentValues() { swap(); }

 private:
  void swap() noexcept {
    for (std::size_t at = 0; at < handles_.size(); ++at) std::swap(*places_[at], handles_[at]->value);
  }

  std::span<tilecl_value* const> handles_;
  std::vector<Value*> places_;
};

}  // namespace
}  // namespace tilecl::detail

tilecl_status tilecl_program_from_file(const tilecl_context* context, const char* path, const char* options,
                                       tilecl_program** program) {
  using namespace tilecl::detail;
  return give(__func__, program, [&] {
    const tilecl::Context& on = non_null(context, "context")->context;
    return tilecl_program{on, tilecl::Program(on, non_null(path, "path"), program_options_in(on, options))};
  });
}

tilecl_status tilecl_program_from_text(const tilecl_context* context, const char* source, const char* options,
                                       tilecl_program** program) {
  using namespace tilecl::detail;
  return give(__func__, program, [&] {
    const tilecl::Context& on = non_null(context, "context")->context;
    return tilecl_program{
        on, tilecl::Program::from_text(on, non_null(source, "source"), program_options_in(on, options))};
  });
}

void tilecl_program_release(tilecl_program* program) { delete program; }

tilecl_status tilecl_kernel_create(const tilecl_program* program, const char* name, const char* launch,
                                   tilecl_kernel** kernel) {
  using namespace tilecl::detail;
  return give(__func__, kernel, [&] {
    const Json given = options_in(non_null(launch, "launch"));
    check_keys(given, {"args", "global", "local", "offset", "split", "blocks"});
    KernelStep step = parse_launch(given);
    step.name = non_null(name, "name");
    step.compiled = non_null(program, "program")->program.kernel(name);
    return tilecl_kernel{program->context, std::move(step)};
  });
}

tilecl_status tilecl_kernel_run(const tilecl_kernel* kernel, size_t count, const char* const* names,
                                tilecl_value* const* values) {
  using namespace tilecl::detail;
  return status_of(__func__, [&] {
    NameChecker checker;
    for (const auto& entry : values_named(count, names, values)) checker.define(entry.first);
    checker.check(non_null(kernel, "kernel")->step);
    Interpreter interpreter(kernel->context);
    const LentValues lent(interpreter.variables(), names, {values, count});
    KernelSteps(interpreter, false).run(kernel->step);
  });
}

void tilecl_kernel_release(tilecl_kernel* kernel) { delete kernel; }
