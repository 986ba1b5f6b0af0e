#include "host/job/run/kernel_steps.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/core/refuse.hpp"
#include "host/graph/node.hpp"
#include "host/job/run/block_dependence.hpp"
#include "host/ops/user/block_check.hpp"
#include "runtime/base/arithmetic.hpp"
#include "runtime/program/user_source.hpp"

namespace tilecl::detail {
namespace {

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

std::map<std::string, std::string> defines_of(const ProgramEntry& entry, Interpreter& interpreter) {
  std::map<std::string, std::string> defines;
  for (const auto& define : entry.defines) {
    at_place(define_label(define.first),
             [&] { defines[define.first] = define_text(interpreter.evaluate(define.second)); });
  }
  return defines;
}

/// Each field lies at a multiple of its size, and the whole is a multiple of the largest.
Bytes struct_of(const Value& fields) {
  Bytes record;
  std::size_t alignment = 1;
  for (const Value& field : *fields.tuple()) {
    if (field.array() == nullptr || field.array()->size() != 1)
      refuse_value("a field of a struct", "a typed scalar, such as int32(3) or float32(0.5)", field);
    const DType dtype = field.array()->dtype();
    const std::size_t start = round_up(record.bytes.size(), size_of(dtype));
    record.bytes.resize(start + size_of(dtype));
    field.array()->read(dtype, std::span(record.bytes).subspan(start));
    alignment = std::max(alignment, size_of(dtype));
  }
  record.bytes.resize(round_up(record.bytes.size(), alignment));
  return record;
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

ProgramOptions program_options(const ProgramEntry& entry, Interpreter& interpreter) {
  std::vector<std::filesystem::path> include = entry.include;
  for (const std::filesystem::path& folder : runtime::include_folders(entry.options))
    include.push_back(entry.folder / folder);
  return {defines_of(entry, interpreter), std::move(include), entry.options};
}

Program build_program(const ProgramEntry& entry, Interpreter& interpreter) {
  return Program::from_files(interpreter.context(), entry.sources, program_options(entry, interpreter));
}

void KernelSteps::run(const KernelStep& step) { step.blocks ? run_blocks(step) : launch(step); }

const Kernel& KernelSteps::kernel_of(const KernelStep& step) {
  if (step.compiled) return *step.compiled;
  std::pair key(&step, defines_of(step.program, interpreter_));
  if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;
  return kernels_.emplace(std::move(key), build_program(step.program, interpreter_).kernel(step.name))
      .first->second;
}

Array* KernelSteps::named_array(const std::string& name) {
  const auto found = interpreter_.variables().find(name);
  if (found == interpreter_.variables().end() || !found->second || found->second->array() == nullptr)
    return nullptr;
  return &found->second->own_array();
}

Argument KernelSteps::argument(const KernelStep::Argument& given) {
  using enum KernelStep::Argument::Kind;
  if (given.kind == expression && given.value.kind == Syntax::Kind::name) {
    if (Array* place = named_array(given.value.text)) return *place;
  }
  const Value value = interpreter_.evaluate(given.value);
  if (given.kind == in && value.array() != nullptr) return In{*value.array()};
  if (given.kind == local) return Local{to_integer(value, "'local'")};
  return given.kind == fields ? struct_of(value) : argument_from(value);
}

void KernelSteps::launch(const KernelStep& step, BlockCheck* unmeasured) {
  const Kernel& kernel = kernel_of(step);
  evaluate_sizes(step.global, "'global'", interpreter_, launch_.global);
  evaluate_sizes(step.local, "'local'", interpreter_, launch_.local);
  evaluate_sizes(step.offset, "'offset'", interpreter_, launch_.offset);
  launch_.split = to_truth(interpreter_.evaluate(step.split), "'split'");
  arguments_.clear();
  for (const KernelStep::Argument& given : step.arguments) arguments_.push_back(argument(given));
  if (unmeasured != nullptr) unmeasured->forget_measures();
  kernel.run(launch_, arguments_);
  arguments_.clear();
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
  for_each_block(blocks, [&](std::int64_t start) {
    variables["block_start"] = start;
    launch(step, dependence.exists() ? nullptr : BlockCheck::current(*engine_of(interpreter_.context())));
  });
  variables.erase("block_start");
  variables.insert(std::move(hidden));
}

}  // namespace tilecl::detail
