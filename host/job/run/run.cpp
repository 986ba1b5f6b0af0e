#include "host/job/run/run.hpp"

#include "host/driver/communicator.hpp"
#include "host/graph/node.hpp"
#include "host/io/formats.hpp"
#include "host/job/run/job_files.hpp"
#include "host/job/run/step_runner.hpp"
#include "host/ops/call/coerce.hpp"

namespace tilecl::detail {
namespace {

class Run {
 public:
  Run(const JobPlan& plan, const Context& context, const Values& given, const RunOptions& options)
      : plan_(plan),
        context_(context),
        options_(options),
        is_dry_(engine_of(context)->is_dry()),
        interpreter_(context),
        watch_(context, options),
        given_(given),
        inputs_(plan, context, given),
        outputs_(plan.outputs) {}

  Values run() {
    interpreter_.count_own_streams();
    for (const JobPlan::Param& param : plan_.params) {
      interpreter_.define(param.name, param_value(param));
    }
    check_params_agree();
    compile_functions();
    for (const JobPlan::Input& input : plan_.inputs) {
      watch_(fmt::format("input '{}'", input.name),
             [&] { interpreter_.define(input.name, if_known([&] { return read(input); })); });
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
  const Value& param_value(const JobPlan::Param& param) const {
    return given_.contains(param.name) ? given_.at(param.name) : param.value;
  }

  /// Ranks that went different ways within a pass could wait for each other.
  void check_params_agree() const {
    Engine& engine = *engine_of(context_);
    if (!engine.is_shared()) return;
    for (const JobPlan::Param& param : plan_.params) {
      const Value& value = param_value(param);
      const std::vector<Message> texts =
          from_all_ranks(engine, message_of(value.array() != nullptr ? "an array" : to_text(value)));
      if (std::ranges::count(texts, texts[0]) < std::ssize(texts))
        refuse("the ranks have different values for the param '{}'", param.name);
    }
  }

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

  Value read(const JobPlan::Input& input) {
    const std::optional<DType> dtype = input.labels ? DType::int32 : input.options.dtype;
    const auto typed = [&](const Value& value) {
      return dtype ? to_type(context_, value, "the value", *dtype) : value;
    };
    if (given_.contains(input.name)) return typed(given_.at(input.name));
    if (input.path) return inputs_.load(input);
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

  /// Without a file to take labels from, the codes are written.
  std::optional<std::vector<std::string>> labels_for(const JobPlan::Output& output) const {
    if (const auto* labels = inputs_.labels(*output.labels)) return *labels;
    if (!is_dry_)
      engine_of(context_)->notice(fmt::format(
          "no file has given the labels '{}', so '{}' is written as codes", *output.labels, output.name));
    return std::nullopt;
  }

  void write_outputs() {
    for (const JobPlan::Output& output : plan_.outputs) {
      watch_(fmt::format("output '{}'", output.name), [&] {
        const auto value = if_known([&] { return interpreter_.evaluate({Syntax::Kind::name, output.name}); });
        keep(output.name, value);
        if (!value) return;
        Saved saved{to_array(context_, *value, "the value"), output.options};
        if (output.labels) saved.options.labels = labels_for(output);
        if (saved.options.labels) saved.code_columns = inputs_.code_columns(*output.labels);
        check_output(saved, output.path);
        if (!is_dry_) outputs_.write(output, std::move(saved));
      });
    }
    if (is_dry_) return;
    if (options_.on_results) options_.on_results(results_);
    context_.finish();
    engine_of(context_)->monitor().check();
    on_one_rank(*engine_of(context_), [&] { outputs_.publish(); });
  }

  const JobPlan& plan_;
  const Context& context_;
  const RunOptions& options_;
  bool is_dry_;
  Interpreter interpreter_;
  StepWatch watch_;
  const Values& given_;
  JobInputs inputs_;
  JobOutputs outputs_;
  Values results_;
};

}  // namespace

Values run_job(const JobPlan& plan, const Context& context, const Values& given, const RunOptions& options) {
  Values results;
  together(*engine_of(context),
           [&] { results = at_place(plan.label, [&] { return Run(plan, context, given, options).run(); }); });
  return results;
}

}  // namespace tilecl::detail
