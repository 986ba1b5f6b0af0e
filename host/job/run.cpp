#include "host/job/run.hpp"

#include <list>

#include "host/array/node.hpp"
#include "host/io/formats.hpp"
#include "host/job/coerce.hpp"
#include "host/job/step_runner.hpp"

namespace tilecl::detail {
namespace {

/// Nothing if a dry run cannot tell.
template <class Work>
std::optional<Value> if_known(Work work) {
  try {
    return work();
  } catch (const ValueUnknown&) {
    return std::nullopt;
  }
}

class Run {
 public:
  Run(const JobPlan& plan, const Context& context, const RunOptions& options)
      : plan_(plan),
        context_(context),
        options_(options),
        is_dry_(engine_of(context)->is_dry()),
        interpreter_(context),
        watch_(context, options) {}

  Values run(const Values& given) {
    open_outputs();
    interpreter_.count_own_streams();
    for (const JobPlan::Param& param : plan_.params) {
      interpreter_.define(param.name, given.contains(param.name) ? given.at(param.name) : param.value);
    }
    compile_functions();
    for (const JobPlan::Input& input : plan_.inputs) {
      watch_(fmt::format("input '{}'", input.name),
             [&] { interpreter_.define(input.name, if_known([&] { return read(input, given); })); });
    }
    StepRunner(interpreter_, watch_).run(*plan_.steps);
    for (const JobPlan::Print& print : plan_.prints) {
      watch_(fmt::format("print '{}'", print.name),
             [&] { keep(print.name, if_known([&] { return printed(print); })); });
    }
    write_outputs();
    return std::move(results_);
  }

 private:
  void compile_functions() {
    if (!plan_.functions) return;
    interpreter_.functions().names = plan_.functions->names;
    watch_("'functions'", [&] {
      if_known([&] {
        interpreter_.functions().compiled = build_program(plan_.functions->program, interpreter_);
        return Value();
      });
    });
  }

  void keep(const std::string& name, const std::optional<Value>& value) {
    if (value) results_.insert_or_assign(name, *value);
  }

  /// Before the work, so that a wrong path costs none of it.
  void open_outputs() {
    std::map<std::filesystem::path, std::string> owners;
    for (const JobPlan::Output& output : plan_.outputs) {
      at_place(fmt::format("output '{}'", output.name), [&] {
        check_output_format(output.path);
        const auto owner = owners.emplace(drafts_.emplace_back(output.path).target(), output.name);
        if (!owner.second)
          refuse("{} is also the path of the output '{}'", output.path.string(), owner.first->second);
      });
    }
  }

  Value read(const JobPlan::Input& input, const Values& given) {
    const auto typed = [&](const Value& value) {
      return input.options.dtype ? to_array(context_, value, "the value", input.options.dtype) : value;
    };
    if (given.contains(input.name)) return typed(given.at(input.name));
    if (input.path) return load(context_, *input.path, input.options);
    if (input.fallback) return typed(interpreter_.evaluate(*input.fallback));
    if (is_dry_) throw ValueUnknown{};
    refuse("it is required; give it with --input {}=FILE", input.name);
  }

  /// A large array stays lazy, since only its corners may be shown.
  Value printed(const JobPlan::Print& print) {
    constexpr std::int64_t most_items = 1 << 20;
    Value value = interpreter_.evaluate(print.expression);
    if (value.array() != nullptr && value.array()->size() <= most_items) value.array()->eval();
    return value;
  }

  void write_outputs() {
    auto draft = drafts_.begin();
    for (const JobPlan::Output& output : plan_.outputs) {
      watch_(fmt::format("output '{}'", output.name), [&] {
        const auto value = if_known([&] { return interpreter_.evaluate({Syntax::Kind::name, output.name}); });
        keep(output.name, value);
        if (!value) return;
        const Array items = to_array(context_, *value, "the value");
        if (!is_dry_) write_draft(items, *draft);
      });
      ++draft;
    }
    if (is_dry_) return;
    if (options_.on_results) options_.on_results(results_);
    context_.finish();
    engine_of(context_)->monitor().check();
    for (runtime::DraftFile& finished : drafts_) finished.seal();
    for (runtime::DraftFile& finished : drafts_) finished.publish();
  }

  const JobPlan& plan_;
  const Context& context_;
  const RunOptions& options_;
  bool is_dry_;
  Interpreter interpreter_;
  StepWatch watch_;
  std::list<runtime::DraftFile> drafts_;
  Values results_;
};

}  // namespace

Values run_job(const JobPlan& plan, const Context& context, const Values& given, const RunOptions& options) {
  return at_place(plan.label, [&] { return Run(plan, context, options).run(given); });
}

}  // namespace tilecl::detail
