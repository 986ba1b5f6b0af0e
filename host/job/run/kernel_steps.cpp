#include "host/job/run/kernel_steps.hpp"

#include <algorithm>
#include <boost/scope_exit.hpp>
#include <cmath>
#include <sstream>
#include <utility>

#include "host/core/refuse.hpp"
#include "host/graph/node.hpp"
#include "host/job/run/block_dependence.hpp"
#include "host/job/run/block_multiple.hpp"
#include "host/job/run/struct_layout.hpp"
#include "host/ops/user/block_check.hpp"
#include "host/ops/user/blocks.hpp"
#include "host/ops/user/kernel.hpp"
#include "host/passes/stray_writes.hpp"
#include "runtime/base/file.hpp"
#include "runtime/program/user_source.hpp"

namespace tilecl::detail {
namespace {

std::map<std::string, std::string> defines_of(const ProgramEntry& entry, Interpreter& interpreter) {
  std::map<std::string, std::string> defines;
  for (const auto& define : entry.defines) {
    const Syntax& value = define.second;
    at_place(define_label(define.first), [&] {
      defines[define.first] =
          names_c_type(value, interpreter) ? value.text : define_text(interpreter.evaluate(value));
    });
  }
  return defines;
}

Argument argument_from(const Value& value) {
  if (value.number() != nullptr) return *value.number();
  if (value.array() != nullptr) return *value.array();
  if (value.is_none()) return nullptr;
  if (value.tuple() == nullptr) refuse_value("an argument", "an array, a number or a list of numbers", value);
  std::vector<Number> lanes;
  for (const Value& item : *value.tuple()) lanes.push_back(to_number(item, "an item of a vector argument"));
  return lanes;
}

void evaluate_sizes(const Syntax& sizes, std::string_view what, Interpreter& interpreter, Shape& result) {
  result.clear();
  if (sizes.kind == Syntax::Kind::list) {
    for (const Syntax& size : sizes.children) result.push_back(to_integer(interpreter.evaluate(size), what));
  } else if (const Value value = interpreter.evaluate(sizes); !value.is_none()) {
    result = to_integers(value, what);
  }
}

}  // namespace

bool names_c_type(const Syntax& define, Interpreter& interpreter) {
  return define.kind == Syntax::Kind::name && (define.text == "float" || define.text == "int") &&
         !interpreter.variables().contains(define.text);
}

std::string define_text(const Value& value) {
  if (value.is_none()) return "1";
  if (value.text() != nullptr) return *value.text();
  const Number number = to_number(value, "it");
  const DType dtype = value.array() != nullptr ? value.array()->dtype() : default_type(number);
  if (kind_of(dtype) == Kind::complex) refuse_value("it", "real", value);
  if (dtype == DType::boolean) return as<bool>(number) ? "1" : "0";
  if (!is_inexact(dtype))
    return number_text(number) + (dtype == DType::uint64 ? "UL" : dtype == DType::uint32 ? "U" : "");
  const auto real = as<double>(number);
  if (!std::isfinite(real)) return std::isnan(real) ? "NAN" : real > 0 ? "INFINITY" : "-INFINITY";
  return needs_fp64(dtype) ? fmt::format("{:#}", real) : fmt::format("{:#}f", static_cast<float>(real));
}

std::vector<std::filesystem::path> include_folders(const ProgramEntry& entry) {
  std::vector<std::filesystem::path> include = entry.include;
  for (const std::filesystem::path& folder : runtime::include_folders(entry.options))
    include.push_back(entry.folder / folder);
  return include;
}

std::string source_without_paths(const ProgramEntry& program) {
  std::vector<runtime::SourceFile> files;
  files.reserve(program.sources.size());
  for (const std::filesystem::path& path : program.sources)
    files.push_back({path, runtime::File::open(path).text()});
  std::istringstream lines(
      runtime::assemble_source(files, {}, include_folders(program), program.options).text);
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("#line ") && !line.starts_with("//")) text += line + '\n';
  }
  return text;
}

ProgramOptions program_options(const ProgramEntry& entry, Interpreter& interpreter) {
  return {defines_of(entry, interpreter), include_folders(entry), entry.options};
}

Program build_program(const ProgramEntry& entry, Interpreter& interpreter) {
  return Program::from_files(interpreter.context(), entry.sources, program_options(entry, interpreter));
}

void KernelSteps::run(const KernelStep& step, double* seconds) {
  seconds_ = seconds;
  step.blocks ? run_blocks(step) : launch(step);
}

const Kernel& KernelSteps::kernel_of(const KernelStep& step) {
  if (step.compiled) return *step.compiled;
  std::pair key(&step, defines_of(step.program, interpreter_));
  if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;
  const Kernel kernel = build_program(step.program, interpreter_).kernel(step.name);
  KernelState& state = KernelState::of(kernel);
  if (refuses_variables_ && state.engine().locked([&] { return state.has_variables(); }))
    refuse(
        "the kernel {} uses program-scope variables, which a checkpoint cannot keep; pass them as arrays, or "
        "run without checkpoints",
        step.name);
  return kernels_.emplace(std::move(key), kernel).first->second;
}

Array* KernelSteps::named_array(const std::string& name) {
  const auto found = interpreter_.variables().find(name);
  if (found == interpreter_.variables().end() || !found->second || found->second->array() == nullptr)
    return nullptr;
  return &found->second->own_array();
}

Argument KernelSteps::argument(const KernelStep::Argument& given, bool is_written, StructMarks& marks) {
  using enum KernelStep::Argument::Kind;
  if (Array* place = given.target() != nullptr ? named_array(*given.target()) : nullptr) {
    if (given.value.kind == Syntax::Kind::name) return *place;
    if (is_written) return Part{*place, interpreter_.evaluate_index(given.value.children[1])};
  }
  if (given.kind == fields) return struct_of(given.value, interpreter_, marks);
  if (given.kind == sampler) return given.sampler;
  const Value value = interpreter_.evaluate(given.value);
  if (given.kind == in && value.array() != nullptr) return In{*value.array()};
  if (given.kind == local) return Local{to_integer(value, "'local'")};
  return argument_from(value);
}

void KernelSteps::launch(const KernelStep& step, BlockCheck* unmeasured) {
  const Kernel& kernel = kernel_of(step);
  evaluate_sizes(step.global, "'global'", interpreter_, launch_.global);
  evaluate_sizes(step.local, "'local'", interpreter_, launch_.local);
  evaluate_sizes(step.offset, "'offset'", interpreter_, launch_.offset);
  launch_.split = to_truth(interpreter_.evaluate(step.split), "'split'");
  // An argument that stayed here would make the next write to its array a copy.
  BOOST_SCOPE_EXIT_ALL(&) { arguments_.clear(); };
  marks_.assign(step.arguments.size(), {});
  for (const KernelStep::Argument& given : step.arguments) {
    Argument value = argument(given, kernel.writes(arguments_.size()), marks_[arguments_.size()]);
    arguments_.push_back(given.normalized ? Argument::image(std::move(value), *given.normalized)
                                          : std::move(value));
  }
  if (unmeasured != nullptr) unmeasured->forget_measures();
  KernelState::of(kernel).run(
      launch_, arguments_, {step.label, step.argument_names, marks_, seconds_, count_guarded_launch(step)});
}

std::int64_t KernelSteps::count_guarded_launch(const KernelStep& step) {
  Engine& engine = *engine_of(interpreter_.context());
  if (engine.is_dry() || !engine.devices().front()->description().is_guarded) return 0;
  const std::int64_t earlier = guarded_launches_[&step]++;
  if (earlier > 0 && may_check_late_ && !step.blocks && may_check_later(engine)) return earlier;
  refuse_stray_writes(engine);
  return 0;
}

std::optional<std::int64_t> KernelSteps::most_image_rows(const KernelStep& step, std::size_t axis,
                                                         std::int64_t rows) {
  const KernelState& kernel = KernelState::of(kernel_of(step));
  std::optional<std::int64_t> most;
  for (std::size_t at = 0; at < step.arguments.size(); ++at) {
    const Syntax& value = step.arguments[at].value;
    if (value.kind != Syntax::Kind::name || std::ranges::count(step.blocks->arrays, value.text) == 0)
      continue;
    const std::int64_t ratio = named_array(value.text)->shape()[axis] / rows;
    if (const auto extent = kernel.most_extent(at, axis); extent >= ratio)
      most = std::min(most.value_or(rows), *extent / ratio);
  }
  return most;
}

void KernelSteps::run_blocks(const KernelStep& step) {
  const std::int64_t axis = to_integer(interpreter_.evaluate(step.blocks->axis), "blocks: 'axis'");
  Blocks blocks{.halo = to_integer(interpreter_.evaluate(step.blocks->halo), "blocks: 'halo'"),
                .axis = static_cast<int>(std::clamp<std::int64_t>(axis, -1000, 1000))};
  for (const std::string& name : step.blocks->arrays) {
    Array* place = named_array(name);
    if (place == nullptr)
      refuse_value(fmt::format("blocks: '{}'", name), "an array",
                   interpreter_.evaluate({Syntax::Kind::name, name}));
    blocks.arrays.emplace_back(*place);
  }

  const BlockDependence dependence(step, interpreter_);
  Variables& variables = interpreter_.variables();
  auto hidden = variables.extract("block_start");
  BOOST_SCOPE_EXIT_ALL(&) {
    variables.erase("block_start");
    variables.insert(std::move(hidden));
  };
  variables["block_start"] = 0;
  const auto [cut_axis, rows] = shortest_rows(blocks);
  blocks.multiple = block_multiple(step, blocks, cut_axis, rows, interpreter_);
  if (rows > 0 && !dependence.reaches_defines()) blocks.most_rows = most_image_rows(step, cut_axis, rows);
  for_each_block(blocks, [&](std::int64_t start) {
    variables["block_start"] = start;
    launch(step, dependence.exists() ? nullptr : BlockCheck::current(*engine_of(interpreter_.context())));
  });
}

}  // namespace tilecl::detail
