#include "host/job/run/run.hpp"

#include "host/driver/communicator.hpp"
#include "host/graph/agenda.hpp"
#include "host/graph/evaluate.hpp"
#include "host/job/run/step_runner.hpp"
#include "host/job/run/tune_search.hpp"
#include "host/ops/call/coerce.hpp"

namespace tilecl::detail {
namespace {

class Run {
 public:
  Run(const JobPlan& plan, const Context& context, const Values& given, const RunOptions& options,
      Explanation* explanation)
      : plan_(plan),
        context_(context),
        options_(options),
        is_dry_(engine_of(context)->is_dry()),
        interpreter_(context),
        watch_(context, options, explanation),
        given_(given),
        inputs_(plan, context, given),
        outputs_(plan.outputs),
        output_values_(plan, inputs_, interpreter_),
        reports_(interpreter_, output_values_, options) {}

  Values run() {
    if (!options_.checkpoint.empty()) checkpoints_.emplace(plan_, context_, given_, options_);
    run_steps({.reports = &reports_, .checkpoints = checkpoints_ ? &*checkpoints_ : nullptr});
    for (const JobPlan::Print& print : plan_.prints) {
      watch_(fmt::format("print '{}'", print.name),
             [&] { keep(print.name, if_known([&] { return interpreter_.evaluate(print.expression); })); });
    }
    compute_results();
    write_outputs();
    return std::move(results_);
  }

  void run_steps(const StepRunner::Helpers& helpers) {
    define_names();
    StepRunner(interpreter_, watch_, helpers).run_all(plan_);
  }

 private:
  void define_names() {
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
  }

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

  /// Plans the printed arrays and the outputs together. A large printed array stays lazy, since only its
  /// corners may be shown, and so does an output that is better streamed to its file.
  void compute_results() {
    constexpr std::int64_t most_printed_items = 1 << 20;
    constexpr std::int64_t most_output_chunks = 4;
    std::vector<Array> wanted;
    std::vector<Array> welcome;
    for (const auto& [name, value] : results_) {
      if (const Array* x = value.array()) (x->size() <= most_printed_items ? wanted : welcome).push_back(*x);
    }
    const std::size_t printed = wanted.size();
    const MemoryPlan& memory = engine_of(context_)->plan();
    std::int64_t room = most_output_chunks * memory.chunk_bytes();
    for (const JobPlan::Output& output : plan_.outputs) {
      const auto found = interpreter_.variables().find(output.name);
      const Array* x =
          found != interpreter_.variables().end() && found->second ? found->second->array() : nullptr;
      if (x == nullptr || x->size() > std::min(memory.chunk_items(x->dtype()), room / item_bytes(x->dtype())))
        continue;
      room -= x->size() * item_bytes(x->dtype());
      wanted.push_back(*x);
    }
    std::ranges::for_each(welcome, expect_to_be_read);
    if (wanted.empty()) return;
    watch_("the results", [&] {
      evaluate_together(wanted, Reader::host, welcome);
      // A printed view would otherwise keep all of its base.
      for (const Array& x : std::span(wanted).first(printed)) x.eval();
    });
  }

  void write_outputs() {
    for (const JobPlan::Output& output : plan_.outputs) {
      watch_(fmt::format("output '{}'", output.name), [&] {
        keep(output.name, if_known([&] { return interpreter_.evaluate({Syntax::Kind::name, output.name}); }));
        std::optional<Saved> saved = output_values_.checked(output);
        if (saved && !is_dry_) outputs_.write(output, std::move(*saved));
      });
    }
    if (is_dry_) return;
    std::set<std::filesystem::path> files = reports_.finish();
    if (options_.on_results) options_.on_results(results_);
    engine_of(context_)->finish();
    engine_of(context_)->monitor().check();
    on_one_rank(*engine_of(context_), [&] { outputs_.publish(); });
    if (!checkpoints_) return;
    for (const JobPlan::Output& output : plan_.outputs) files.insert(outputs_.target(output));
    checkpoints_->remove(files);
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
  OutputValues output_values_;
  ReportSteps reports_;
  std::optional<Checkpoints> checkpoints_;
  Values results_;
};

void report_plan(const Explanation& explanation, const RunOptions& options) {
  for (const Explanation::Entry& entry : explanation.entries()) {
    KernelProfile kernel{std::string(entry.kernel), {}, entry.launches, entry.bytes};
    for (const int step : entry.steps) kernel.steps.push_back(explanation.label(step));
    options.on_kernel(kernel);
  }
}

}  // namespace

Values run_job(const JobPlan& plan, const Context& context, const Values& given, const RunOptions& options) {
  Engine& engine = *engine_of(context);
  const std::unique_ptr<Explanation> explanation =
      options.on_kernel ? engine.locked([&] { return std::make_unique<Explanation>(engine); }) : nullptr;
  const Agenda::Scope agenda(engine, explanation.get());
  Values results;
  together(engine, [&] {
    results =
        at_place(plan.label, [&] { return Run(plan, context, given, options, explanation.get()).run(); });
  });
  if (explanation) report_plan(*explanation, options);
  return results;
}

std::vector<KernelTrial> tune_job(const JobPlan& plan, const Context& context, const Values& given,
                                  const KernelTuneOptions& options) {
  Engine& engine = *engine_of(context);
  if (engine.ranks() != nullptr) refuse("a job is tuned on one rank; use a context without a cluster");
  const Agenda::Scope agenda(engine, nullptr);
  JobPlan without_outputs = plan;
  without_outputs.outputs.clear();
  return at_place(plan.label, [&] {
    TuneSearch search(*plan.steps, options);
    try {
      Run(without_outputs, context, given, {}, nullptr).run_steps({.search = &search});
    } catch (const TuneSearch::Done&) {
      return search.trials();
    }
    for (const KernelStep* step : search.waiting())
      engine.notice(step->label + " is not tuned, as the job does not reach it");
    return search.trials();
  });
}

}  // namespace tilecl::detail
