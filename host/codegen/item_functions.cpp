#include "host/codegen/item_functions.hpp"

#include <algorithm>

#include "host/codegen/cost.hpp"
#include "host/codegen/instruction_text.hpp"

namespace tilecl::detail {
namespace {

std::string value_text(const ItemFunction& function, const Instruction& step) {
  const auto owner = static_cast<std::size_t>(step.from[0]);
  if (step.op == Instruction::Op::constant) return fmt::format("fused->{}_constant{}", function.name, owner);
  if (step.op != Instruction::Op::load) return operation_text(*function.code->expression, step);
  if (owner == function.code->own_input) return cast_text("item", function.from, step.dtype);
  return fmt::format("fused->{0}_data{1}[fused_address(fused->{0}_steps{1}, matrix, row, column)]{2}",
                     function.name, owner, step.dtype == DType::boolean ? " != 0" : "");
}

void write_function(Text& text, const ItemFunction& function) {
  text.line("typedef {1} {0}_from_t;\ntypedef {2} {0}_to_t;", function.name, opencl_name(function.from),
            opencl_name(function.to));
  text.line("INLINE {} {}(const Fused* fused, {} item, int matrix, int row, int column) {{",
            opencl_name(function.to), function.name, opencl_name(function.from));
  std::string result = "item";
  DType dtype = function.from;
  if (const Expression* expression = function.code->expression) {
    for (std::size_t number = 0; number < expression->code.size(); ++number) {
      const Instruction& step = expression->code[number];
      text.line("  const {0} v{1} = ({0})({2});", opencl_name(step.dtype), number,
                value_text(function, step));
    }
    result = fmt::format("v{}", expression->code.size() - 1);
    dtype = expression->dtype();
  }
  text.line("  return ({})({});\n}}", opencl_name(function.to), cast_text(result, dtype, function.to));
}

}  // namespace

FusedCode FusedCode::transposed() const {
  FusedCode turned = *this;
  for (Binding& input : turned.inputs) std::swap(input.layout.strides[1], input.layout.strides[2]);
  return turned;
}

FusedCode FusedCode::rows_from(std::int64_t first) const {
  FusedCode part = *this;
  for (Binding& input : part.inputs) input.layout.offset += first * input.layout.strides[1];
  return part;
}

bool suits_fused_code(const Expression& expression) {
  // The kernel repeats the code for each of a work-item's many items.
  constexpr std::size_t longest = 32;
  constexpr std::size_t most_loads = 4;
  const auto is_plain = [](const Input& input) {
    return input.storage && !input.extension && input.layout.taps.empty();
  };
  const auto is_wide = [](const Instruction& step) {
    return needs_fp64(step.dtype) || kind_of(step.dtype) == Kind::complex;
  };
  return expression.code.size() <= longest && expression.inputs.size() <= most_loads &&
         std::ranges::all_of(expression.inputs, is_plain) && !expression.calls_user() &&
         !(is_costly(expression) && std::ranges::any_of(expression.code, is_wide));
}

void write_item_functions(Text& text, std::span<const ItemFunction> functions) {
  std::string parameters;
  std::string arguments;
  std::string members;
  for (const ItemFunction& function : functions) {
    const Expression* expression = function.code->expression;
    if (expression == nullptr) continue;
    const auto declare = [&](std::string_view type, std::string_view role, std::size_t number) {
      const std::string name = fmt::format("{}_{}{}", function.name, role, number);
      parameters += fmt::format(", {} {}", type, name);
      arguments += ", " + name;
      members += fmt::format(" {} {};", type, name);
    };
    for (std::size_t input = 0; input < expression->inputs.size(); ++input) {
      if (input == function.code->own_input) continue;
      declare(fmt::format("global const {}*", opencl_name(expression->operand_type(input))), "data", input);
      declare("int4", "steps", input);
    }
    for (std::size_t number = 0; number < expression->constants.size(); ++number)
      declare(opencl_name(expression->constants[number].value.dtype), "constant", number);
  }
  // A struct has to have a member.
  text.line("#define FUSED_PARAMETERS {}\n#define FUSED_ARGUMENTS 0{}", parameters, arguments);
  text.line("typedef struct {{ char unused;{} }} Fused;", members);
  text.line(
      "#define fused_address(steps, matrix, row, column) "
      "(steps.x + matrix * steps.y + row * steps.z + column * steps.w)");
  for (const ItemFunction& function : functions) write_function(text, function);
}

runtime::Arguments fused_arguments(std::span<const ItemFunction> functions) {
  runtime::Arguments arguments;
  for (const ItemFunction& function : functions) {
    const FusedCode& code = *function.code;
    if (code.expression == nullptr) continue;
    for (std::size_t input = 0; input < code.inputs.size(); ++input) {
      if (input == code.own_input) continue;
      const Layout& layout = code.inputs[input].layout;
      using runtime::narrowed;
      const std::array steps{narrowed<int>(layout.offset), narrowed<int>(layout.strides[0]),
                             narrowed<int>(layout.strides[1]), narrowed<int>(layout.strides[2])};
      arguments.add(code.inputs[input].buffer);
      arguments.add({std::as_bytes(std::span(steps))});
    }
    for (const Constant& constant : code.expression->constants) arguments.add(argument_of(constant.value));
  }
  return arguments;
}

}  // namespace tilecl::detail
