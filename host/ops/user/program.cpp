#include "host/ops/user/program.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "host/graph/fuse.hpp"
#include "runtime/base/file.hpp"
#include "runtime/base/text.hpp"
#include "runtime/program/source_lines.hpp"

namespace tilecl {

using namespace detail;

namespace {

/// Every scalar and vector type, by name.
const std::vector<std::pair<std::string, CType>>& built_in_types() {
  static const auto types = [] {
    std::vector<std::pair<std::string, CType>> all{{"bool", {1, DType::boolean, 1, true}},
                                                   {"signed char", {1, DType::int8, 1, true}}};
    for (const TypeTraits& type : all_types) {
      if ((type.kind != Kind::integer && type.kind != Kind::real) || is_half(type.dtype)) continue;
      const DType dtype = type.dtype;
      for (const int lanes : {1, 2, 3, 4, 8, 16}) {
        all.emplace_back(fmt::format("{}{}", opencl_name(dtype), lanes > 1 ? std::to_string(lanes) : ""),
                         CType{item_bytes(dtype) * (lanes == 3 ? 4 : lanes), dtype, lanes, true});
      }
    }
    return all;
  }();
  return types;
}

/// The source, and a kernel that writes each type's size, and 1 more than its place among the built-in types
/// or else 0.
std::string probe_source(const std::string& source, const std::vector<std::string>& names, bool has_fp64) {
  // The typedefs come first, as the source may define `float` as a macro.
  std::string text = "#pragma clang diagnostic ignored \"-Weverything\"\ntypedef ulong tilecl_fact;\n";
  std::string sum = "0";
  int place = 0;
  for (const auto& [name, type] : built_in_types()) {
    ++place;
    if (!has_fp64 && type.scalar == DType::float64) continue;
    text += fmt::format("typedef {} tilecl_type{};\n", name, place);
    sum += fmt::format(" + {0} * __builtin_types_compatible_p(T, tilecl_type{0})", place);
  }
  text += fmt::format(
      "{}\n#define TILECL_PLACE(T) {}\nkernel void tilecl_probe(global tilecl_fact* tilecl_facts) {{\n",
      source, sum);
  for (const std::string& name : names)
    text += fmt::format("*tilecl_facts++ = sizeof({0}); *tilecl_facts++ = TILECL_PLACE(__typeof__({0}));\n",
                        name);
  return text + "}\n";
}

/// A plain number is typed as a literal in C would be, but a float does not widen float32 arrays.
DType plain_type(const Number& number, const std::vector<Operand>& operands, bool has_fp64) {
  if (kind_of(number) == Kind::integer && fits(number, DType::int32)) return DType::int32;
  if (kind_of(number) < Kind::real) return default_type(number);
  DType widest = DType::boolean;
  for (const Operand& operand : operands) {
    if (operand.array() != nullptr && is_inexact(operand.array()->dtype()))
      widest = promote(widest, real_part(operand.array()->dtype()));
  }
  const DType real =
      (is_inexact(widest) && !needs_fp64(widest)) || !has_fp64 ? DType::float32 : DType::float64;
  return kind_of(number) == Kind::real ? real : promote(real, DType::complex64);
}

std::shared_ptr<ProgramState> compiled(const Context& context, const std::vector<runtime::SourceFile>& files,
                                       const ProgramOptions& options) {
  if (files.empty()) refuse("a program needs at least one file");
  const std::shared_ptr<Engine>& engine = engine_of(context);
  return engine->locked([&] {
    runtime::UserSource source =
        runtime::assemble_source(files, options.defines, options.include, options.options);
    auto state = std::make_shared<ProgramState>(
        ProgramState{engine, std::move(source), files.back().path.string(), options.defines});
    state->signatures = engine->compiler().signatures(state->source);
    for (const std::string& warning : engine->compiler().warnings(state->source))
      engine->compiler_warning(warning);
    return state;
  });
}

std::string near_name(const runtime::UserSource& source, const std::string& name) {
  std::vector<std::string> names;
  for (const std::string_view token : runtime::source_tokens(source.text)) {
    if (token == name) return {};
    if (runtime::is_identifier(token)) names.emplace_back(token);
  }
  return "; the source does not mention it" + runtime::suggestion(name, names);
}

void check_fusable(const ProgramState& program) {
  if (!program.source.is_complete)
    refuse("{}: to be fused, a program has to name its includes outright, not by a macro", program.label);
}

}  // namespace

std::optional<CType> detail::spelt_out_type(std::string_view name) {
  for (const auto& [known, type] : built_in_types()) {
    if (known == name) return type;
  }
  return std::nullopt;
}

void ProgramState::probe(std::string text, std::span<std::byte> bytes) const {
  runtime::Device& device = engine->compiler();
  // Without -w, since the text may turn a warning into an error.
  runtime::UserSource trial{std::move(text), source.options, source.is_complete};
  if (trial.options.ends_with("-w ")) trial.options.resize(trial.options.size() - 3);
  const runtime::Buffer buffer = device.allocate(bytes.size());
  device.launch(*device.user_kernel(trial, "tilecl_probe"), {}, {buffer});
  device
      .download(
          buffer, 0, bytes.size(),
          [&](std::uint64_t at, std::span<const std::byte> piece) { std::ranges::copy(piece, &bytes[at]); })
      ->wait();
}

std::vector<CType> ProgramState::types_of(const std::vector<std::string>& names,
                                          std::string_view extra) const {
  std::vector<std::uint64_t> facts(2 * names.size());
  probe(probe_source(fmt::format("{}\n#line 1 \"call\"\n{}", source.text, extra), names,
                     engine->compiler().limits().fp64),
        std::as_writable_bytes(std::span(facts)));

  std::vector<CType> types;
  for (std::size_t at = 0; at < facts.size(); at += 2) {
    types.push_back(facts[at + 1] > 0 ? built_in_types().at(facts[at + 1] - 1).second : CType{});
    types.back().bytes = static_cast<std::int64_t>(facts[at]);
    types.back().is_spelt_out = false;
  }
  return types;
}

const UserFunction& ProgramState::function(const std::string& name, const std::vector<DType>& operands) {
  const UserFunction*& known = functions[{name, operands}];
  if (known != nullptr) return *known;
  if (!runtime::is_identifier(name)) refuse("'{}' is not the name of a function", name);
  check_fusable(*this);

  std::vector<std::pair<std::string, DType>> parameters;
  std::vector<std::string> names;
  std::vector<std::string_view> type_names;
  std::string variables;
  std::vector<std::string> zeros;
  for (const DType dtype : operands) {
    names.push_back(fmt::format("tilecl_{}", names.size()));
    parameters.emplace_back(names.back(), dtype);
    type_names.push_back(name_of(dtype));
    variables += fmt::format("{} {} = 0; ", opencl_name(dtype), names.back());
    zeros.push_back(fmt::format("({})0", opencl_name(dtype)));
  }
  const std::string call = fmt::format("{}({})", name, fmt::join(names, ", "));
  const std::string trial = fmt::format(
      "#pragma clang diagnostic error \"-Wfloat-conversion\"\n"
      "#pragma clang diagnostic error \"-Wimplicit-function-declaration\"\nvoid tilecl_trial(void) {{ {}{}; "
      "}}",
      variables, call);
  CType type;
  try {
    type = guarded([&] { return types_of({fmt::format("{}({})", name, fmt::join(zeros, ", "))}, trial)[0]; });
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::usage) throw;
    refuse("the function {} of {} does not take ({}){}; {}", name, label, fmt::join(type_names, ", "),
           near_name(source, name), error.what());
  }
  if (!type.scalar || (type.lanes != 1 && (type.lanes != 2 || !is_inexact(*type.scalar))))
    refuse("the function {} of {} has to return a scalar, or a float2 or double2 as a complex number", name,
           label);
  const DType result = type.lanes == 1 ? *type.scalar : promote(*type.scalar, DType::complex64);
  known =
      &engine->user_functions().define(source, parameters, call, engine->precision().required(result, name));
  return *known;
}

OperatorFunctions detail::functions_of(const Operator& operation, const Array& x) {
  if (operation.combine.empty() || operation.identity.empty())
    refuse("an operator needs both 'combine' and 'identity'");
  const ProgramState* program = operation.program ? &ProgramState::of(*operation.program) : nullptr;
  if (program != nullptr) check_fusable(*program);
  const runtime::UserSource& source = program != nullptr ? program->source : runtime::UserSource{};
  return engine_of(x)->locked([&] {
    UserFunctions& known = engine_of(x)->user_functions();
    return OperatorFunctions{
        &known.define(source, {{"a", x.dtype()}, {"b", x.dtype()}}, operation.combine, x.dtype()),
        &known.define(source, {}, operation.identity, x.dtype())};
  });
}

std::string detail::operator_preamble(const OperatorFunctions& functions) {
  return fmt::format(
      "#define COMBINE {}\n#define IDENTITY {}\ntypedef value_t result_t;\ntypedef float real_t;\n#include "
      "\"reduce/reducers/user.cl\"",
      functions.combine->name, functions.identity->name);
}

std::string detail::literal_of(const Scalar& value) {
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), value.bytes.data(), size_of(value.dtype));
  const std::string_view type = opencl_name(value.dtype);
  if (!is_inexact(value.dtype)) return fmt::format("({}){}UL", type, words[0]);
  if (value.dtype == DType::complex128)
    return fmt::format("as_double2((ulong2)({}UL))", fmt::join(words, "UL, "));
  return fmt::format("as_{}(({}){}UL)", type, opencl_name(unsigned_type(item_bytes(value.dtype))), words[0]);
}

Program::Program(const Context& context, const std::filesystem::path& path, const ProgramOptions& options)
    : Program(from_files(context, {path}, options)) {}

Program Program::from_files(const Context& context, const std::vector<std::filesystem::path>& paths,
                            const ProgramOptions& options) {
  std::vector<runtime::SourceFile> files;
  files.reserve(paths.size());
  for (const std::filesystem::path& path : paths)
    files.push_back({path, guarded([&] { return runtime::File::open(path).text(); })});
  return Program(compiled(context, files, options));
}

Program Program::from_text(const Context& context, std::string_view source, const ProgramOptions& options) {
  return Program(compiled(context, {{"source", std::string(source)}}, options));
}

Array Program::call(const std::string& function, const std::vector<Operand>& operands) const {
  if (operands.empty() || operands.size() > most_operands)
    refuse("{}: a function takes from 1 to {} arguments, not {}", function, most_operands, operands.size());
  const std::shared_ptr<Engine>& engine = state_->engine;
  std::vector<Operand> arrays;
  std::vector<DType> types;
  for (const Operand& operand : operands) {
    if (const Number* number = operand.number()) {
      const DType dtype = plain_type(*number, operands, engine->precision().has_fp64());
      arrays.emplace_back(make_array(engine, Expression::constant({}, scalar_of(*number, dtype))));
    } else {
      check_engine(function, *operand.array(), engine);
      arrays.emplace_back(widened_halves(*operand.array()));
    }
    types.push_back(arrays.back().array()->dtype());
  }
  return engine->locked([&] { return fuse_user(function, state_->function(function, types), arrays); });
}

}  // namespace tilecl
