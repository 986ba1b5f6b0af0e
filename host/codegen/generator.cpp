#include "host/codegen/generator.hpp"

#include <fmt/ranges.h>

#include <set>

#include "host/codegen/cost.hpp"
#include "host/codegen/instruction_text.hpp"
#include "host/codegen/item_functions.hpp"
#include "host/codegen/parameters.hpp"
#include "host/codegen/places.hpp"
#include "host/core/function.hpp"
#include "runtime/program/sources.hpp"

namespace tilecl::detail {
namespace {

using Op = Instruction::Op;

/// Includes the functions of each type in use, and of no other: a device may lack double.
void write_type_functions(Text& text, const KernelRecipe& recipe) {
  std::set types{recipe.value_type};
  const auto add_types = [&](const Expression* expression) {
    if (expression == nullptr) return;
    for (const Instruction& instruction : expression->code) types.insert(instruction.dtype);
  };
  add_types(recipe.expression);
  for (const ItemFunction& function : recipe.item_functions) {
    types.insert({function.from, function.to});
    add_types(function.code->expression);
  }
  if (std::erase_if(types, is_half) > 0) {
    text.line("#include \"lib/halves.cl\"");
    types.insert(DType::float32);
  }
  if (types.erase(DType::boolean) > 0) types.insert(DType::uint8);
  for (const DType dtype : types) {
    text.line("#define T {}", opencl_name(dtype));
    if (kind_of(dtype) == Kind::integer) {
      text.line("#define U {}\n#include \"lib/integer.cl\"", traits_of(dtype).computed);
    } else if (kind_of(dtype) == Kind::real) {
      text.line("#define U {}\n#include \"lib/real.cl\"", opencl_name(unsigned_type(item_bytes(dtype))));
    } else {
      text.line("#define R {}\n#include \"lib/complex.cl\"", opencl_name(real_part(dtype)));
    }
  }
}

constexpr std::int64_t widest_vector = 64;

/// The OpenCL type that moves a whole aligned pack. It may be wider than any vector if imprints chose the
/// lanes.
std::string pack_type(std::int64_t bytes) {
  if (bytes <= 4) return bytes == 1 ? "uchar" : bytes == 2 ? "ushort" : "uint";
  return bytes <= widest_vector ? fmt::format("uint{}", bytes / 4)
                                : fmt::format("Vectors{}", bytes / widest_vector);
}

/// The member of an Item that holds an output.
std::string item_field(const Expression& expression, std::size_t output) {
  return expression.outputs.empty() ? "value" : fmt::format("output{}", output);
}

/// The types and functions that a reducer's source declares. Each function's line starts with INLINE.
std::vector<std::string> names_in(const std::string& source) {
  std::vector<std::string> names{"State", "value_t", "number_t", "real_t", "result_t"};
  for (std::size_t line = 0; (line = source.find("\nINLINE ", line + 1)) != std::string::npos;) {
    const std::size_t end = source.find('(', line);
    const std::size_t begin = source.rfind(' ', end) + 1;
    names.push_back(source.substr(begin, end - begin));
  }
  return names;
}

/// Its names start with tilecl_, and end in the suffix.
void write_reducer(Text& text, const std::string& source, DType items, std::string_view suffix) {
  const std::vector<std::string> names = names_in(runtime::with_built_in_includes(source, "reducer"));
  for (const std::string& name : names) text.line("#define {0} tilecl_{0}_{1}", name, suffix);
  text.line("typedef {} value_t;\n{}", opencl_name(items), source);
  for (const std::string& name : names) text.line("#undef {}", name);
}

/// A short last axis has its length in the source, so that its loop can be straight-line code.
std::int64_t known_length(const SerialReduction& serial) {
  return serial.extents.back() <= longest_serial_run ? serial.extents.back() : 0;
}

/// Writes what reduce/serial.cl needs.
void write_serial(Text& text, const Expression& expression) {
  const SerialReduction& serial = *expression.serial;
  write_reducer(text, std::string(serial.reducer->preamble), expression.code[serial.term].dtype, "serial");
  for (std::size_t axis = 0; axis + 1 < serial_axes; ++axis)
    text.line("#define SERIAL_EXTENT{} {}", axis,
              serial.extents.at(axis) == 1 ? "1" : fmt::format("operands->serial_extent{}", axis));
  text.line("#define SERIAL_LENGTH {}\n#define IN_BATCHES {:d}",
            known_length(serial) > 0 ? std::to_string(known_length(serial)) : "operands->serial_extent2",
            serial.length() > longest_serial_run);
}

/// Writes what reduce/reducers.cl describes.
void write_reducers(Text& text, const KernelRecipe& recipe) {
  std::string each;
  for (std::size_t number = 0; number < recipe.reducers.size(); ++number) {
    const auto& [reducer, stage] = recipe.reducers[number];
    const std::size_t output = recipe.form->targets + number;
    write_reducer(text, fmt::format("{}\n#include \"lib/merge_states.cl\"", reducer->preamble),
                  recipe.expression->output_type(output), std::to_string(number));
    text.line("#define OUTPUT_{0} {1}\n#define STAGE_{0} {2}\n#define TAKES_POSITION_{0} {3:d}", number,
              item_field(*recipe.expression, output), stage, reducer->takes_position);
    each += fmt::format(" apply({})", number);
  }
  text.line("#define EACH_REDUCER(apply){}", each);
}

/// Where a load finds its item.
enum class LoadsFrom { memory, packs, earlier_pass };

/// Writes what lib/packs.cl describes.
class LoaderWriter {
 public:
  LoaderWriter(Text& text, const KernelRecipe& recipe)
      : text_(text),
        expression_(*recipe.expression),
        form_(*recipe.form),
        reducers_(recipe.reducers),
        places_(expression_, form_) {}

  void write() {
    text_.line("#define LANES {}\n#define ALIGNED {:d}\n#define WHOLE_PACKS {:d}\n#define HAS_TARGET {:d}",
               form_.lanes, form_.aligned, form_.whole_packs, form_.targets > 0);
    text_.line("#define IS_LINE {:d}\ntypedef {} item_key_t;", form_.inner.size() == 1,
               expression_.key ? opencl_name(expression_.code[*expression_.key].dtype) : "uchar");
    text_.line("typedef struct {{\n  value_t value; long position; item_key_t key;");
    for (std::size_t output = 0; output < expression_.outputs.size(); ++output)
      text_.line("  {} {};", opencl_name(expression_.output_type(output)), item_field(expression_, output));
    if (expression_.serial)
      text_.line("  {} term;", opencl_name(expression_.code[expression_.serial->term].dtype));
    text_.line("}} Item;\n#define HAS_SERIAL {:d}", expression_.serial.has_value());
    if (expression_.serial)
      text_.line("typedef {} serial_t;", opencl_name(expression_.serial->reducer->result));
    text_.line("#define IS_COSTLY {:d}", is_costly(expression_));
    write_operands();
    places_.write(text_);
    write_load_item();
    if (!expression_.feedback.empty()) write_next_item();
    if (form_.aligned) write_load_aligned();
    if (form_.targets > 0) write_stores();
  }

 private:
  void write_operands() {
    std::vector<std::string> declarations;
    std::vector<std::string> names;
    for (const Parameter& parameter : parameters_of(expression_, form_)) {
      names.push_back(parameter.name());
      declarations.push_back(declared_type(parameter, expression_, form_) + " " + names.back());
    }
    text_.line("#define PARAMETERS {}", fmt::join(declarations, ", "));
    text_.line("#define ARGUMENTS {}", fmt::join(names, ", "));
    for (std::size_t number = 0; number < reducers_.size(); ++number)
      declarations.push_back(
          fmt::format("{} row_result_{}", opencl_name(reducers_[number].reducer->result), number));
    for (std::size_t input = 0; input < expression_.inputs.size(); ++input) {
      if (form_.stages(input))
        declarations.push_back(
            fmt::format("local {}* staged{}", opencl_name(expression_.operand_type(input)), input));
    }
    text_.line("typedef struct {{ {}; }} Operands;", fmt::join(declarations, "; "));
  }

  bool is_vector_load(const Instruction& instruction) const {
    return instruction.op == Op::load && form_.access[instruction.from[0]] == Access::contiguous &&
           !form_.stages(instruction.from[0]) &&
           (form_.localities.empty() || form_.localities[instruction.from[0]] == Locality::vector);
  }

  /// Compilers cut a pack of ushorts into vectors of four, and so move only 8 bytes at once.
  bool packs_in_words(DType dtype) const { return is_half(dtype) && form_.lanes > 1; }

  std::string lane_of_pack(std::size_t pack, DType dtype) const {
    return packs_in_words(dtype) ? fmt::format("halves{}[lane]", pack)
                                 : fmt::format("pack{}.items[lane]", pack);
  }

  std::string instruction_text(std::size_t number, LoadsFrom from) const {
    const Instruction& instruction = expression_.code[number];
    if (instruction.op == Op::constant) return fmt::format("o->constant{}", instruction.from[0]);
    if (instruction.op == Op::row_result) return fmt::format("o->row_result_{}", instruction.from[0]);
    if (instruction.op == Op::serial_result) return "place.results[lane]";
    if (instruction.op == Op::load) {
      const std::vector<int>& feedback = expression_.feedback;
      const auto output =
          static_cast<std::size_t>(std::ranges::find(feedback, instruction.from[0]) - feedback.begin());
      if (from == LoadsFrom::earlier_pass && output < feedback.size())
        return "earlier." + item_field(expression_, output);
      const bool is_loaded = from == LoadsFrom::packs && is_vector_load(instruction);
      const std::string item = is_loaded ? lane_of_pack(number, instruction.dtype)
                                         : places_.item(instruction.from[0], instruction.from[1]);
      return instruction.dtype == DType::boolean ? item + " != 0" : item;
    }
    return operation_text(expression_, instruction);
  }

  /// Leaves the lane's result in `item`.
  void write_code(LoadsFrom from) {
    for (std::size_t number = 0; number < expression_.code.size(); ++number) {
      text_.line("  const {0} v{1} = ({0})({2});", opencl_name(expression_.code[number].dtype), number,
                 instruction_text(number, from));
    }
    text_.line("  const Item item = {{v{}, {}, {}{}{}{}}};", expression_.code.size() - 1,
               form_.has_position ? places_.item(expression_.inputs.size() - 1) : "0",
               expression_.key ? fmt::format("v{}", *expression_.key) : "0",
               expression_.outputs.empty() ? "" : ", v", fmt::join(expression_.outputs, ", v"),
               expression_.serial ? fmt::format(", v{}", expression_.serial->term) : "");
  }

  void write_load_item() {
    text_.line("INLINE Item load_item(const Operands* o, Place place, int lane) {{");
    write_code(LoadsFrom::memory);
    text_.line("  return item;\n}}");
  }

  void write_next_item() {
    text_.line("INLINE Item next_item(const Operands* o, Place place, int lane, Item earlier) {{");
    write_code(LoadsFrom::earlier_pass);
    text_.line("  return item;\n}}");
  }

  /// Declares a pack that is both one vector and an array of items or words, and returns the vector's type.
  std::string write_pack(std::string_view name, DType dtype) {
    std::string raw = pack_type(form_.lanes * item_bytes(dtype));
    text_.line(
        "  union {{ {} raw; {}; }} {};", raw,
        packs_in_words(dtype) ? "uint words[LANES / 2]" : fmt::format("{} items[LANES]", opencl_name(dtype)),
        name);
    return raw;
  }

  void write_load_aligned() {
    text_.line("INLINE void load_aligned(const Operands* o, Place place, Item* items) {{");
    for (std::size_t number = 0; number < expression_.code.size(); ++number) {
      const Instruction& load = expression_.code[number];
      if (!is_vector_load(load)) continue;
      const std::string raw = write_pack(fmt::format("pack{}", number), load.dtype);
      text_.line("  pack{}.raw = *(global const {}*)(o->data{} + ({}));", number, raw, load.from[0],
                 places_.pack_address(load.from[0], load.from[1]));
      // Compilers also cut a load whose words are taken out between the conversions' instructions.
      if (packs_in_words(load.dtype))
        text_.line(
            "  ushort halves{0}[LANES];\n"
            "  UNROLLED for (int lane = 0; lane < LANES; ++lane) halves{0}[lane] = pack{0}.words[lane / 2] "
            ">> lane % 2 * 16;",
            number);
    }
    text_.line("  UNROLLED for (int lane = 0; lane < LANES; ++lane) {{");
    write_code(LoadsFrom::packs);
    text_.line("  items[lane] = item;\n  }}\n}}");
  }

  void write_stores() {
    const std::size_t first = expression_.inputs.size();
    text_.line("INLINE void store_item(const Operands* o, Place place, int lane, Item item) {{");
    for (std::size_t output = 0; output < form_.targets; ++output) {
      text_.line("  o->data{}[{}] = item.{};", first + output, places_.lane_address(first + output),
                 item_field(expression_, output));
    }
    text_.line("}}");
    if (!form_.aligned) return;
    text_.line("INLINE void store_aligned(const Operands* o, Place place, const Item* items) {{");
    for (std::size_t output = 0; output < form_.targets; ++output) {
      const std::string raw = write_pack(fmt::format("pack{}", output), expression_.output_type(output));
      if (packs_in_words(expression_.output_type(output))) {
        text_.line(
            "  UNROLLED for (int lane = 0; lane < LANES; lane += 2)\n"
            "    pack{0}.words[lane / 2] = items[lane].{1} | (uint)items[lane + 1].{1} << 16;",
            output, item_field(expression_, output));
      } else {
        text_.line("  UNROLLED for (int lane = 0; lane < LANES; ++lane) pack{}.items[lane] = items[lane].{};",
                   output, item_field(expression_, output));
      }
      text_.line("  *(global {0}*)(o->data{1} + ({3})) = pack{2}.raw;", raw, first + output, output,
                 places_.pack_address(first + output));
    }
    text_.line("}}");
  }

  Text& text_;
  const Expression& expression_;
  const KernelForm& form_;
  std::span<const StagedReducer> reducers_;
  PlaceWriter places_;
};

/// Determines a kernel's source, and is far cheaper to make.
class SourceKey {
 public:
  explicit SourceKey(const KernelRecipe& recipe) {
    text.reserve(1024);
    text.append(recipe.name).append(recipe.preamble);
    add(recipe.value_type);
    for (const Define& define : recipe.defines) add(define.value);
    for (const StagedReducer& staged : recipe.reducers) {
      text.append(staged.reducer->preamble);
      add(staged.stage);
    }
    for (const auto& [name, from, to, code] : recipe.item_functions) {
      add(from, to, code->own_input, code->expression != nullptr);
      if (code->expression == nullptr) continue;
      add(code->expression->code.size());
      add_expression(*code->expression);
    }
    if (recipe.expression == nullptr) return;
    add_form(*recipe.form);
    add_expression(*recipe.expression);
  }

  std::string text;

 private:
  void add(auto... values) { (text.append(reinterpret_cast<const char*>(&values), sizeof values), ...); }
  void add_all(const auto& values) {
    add(static_cast<std::uint8_t>(values.size()));
    for (const auto value : values) add(value);
  }

  void add_form(const KernelForm& form) {
    add(form.outer.size(), form.inner.size(), form.lanes, form.aligned, form.whole_packs, form.has_position,
        form.aligned_counters, form.staged, form.ties.size());
    add_all(form.access);
    add_all(form.localities);
    add_all(form.patch);
    for (const Ties& ties : form.ties) {
      add_all(ties.axes);
      add_all(ties.taps);
      add(ties.by_index);
    }
  }

  void add_input(const Input& input) {
    add(input.layout.taps.size(), input.is_serial, input.extension ? input.extension->axes.size() : 0);
    for (const Axis& tap : std::span(input.layout.taps).subspan(input.is_serial ? serial_axes : 0))
      add(tap.extent);
    if (!input.extension) return;
    for (const ExtendedAxis& axis : input.extension->axes) add(axis.has_border(), input.extension->border);
  }

  void add_expression(const Expression& expression) {
    add(expression.inputs.size(), expression.key.value_or(-1), expression.serial.has_value());
    add_all(expression.outputs);
    add_all(expression.feedback);
    if (const auto& serial = expression.serial) {
      add(serial->term, known_length(*serial), serial->extents[0] == 1, serial->extents[1] == 1,
          serial->length() > longest_serial_run);
      text.append(serial->reducer->preamble);
    }
    for (const Input& input : expression.inputs) add_input(input);
    for (const Instruction& step : expression.code)
      add(step.op, step.dtype, reinterpret_cast<std::uintptr_t>(step.function), step.from);
  }
};

}  // namespace

std::string generate_source(const KernelRecipe& recipe) {
  Text text;
  for (const Define& define : recipe.defines) text.line("#define {} {}", define.name, define.value);
  text.line("#include \"lib/base.cl\"");
  write_type_functions(text, recipe);
  text.line("typedef {} value_t;", opencl_name(recipe.value_type));
  if (recipe.expression != nullptr) LoaderWriter(text, recipe).write();
  if (recipe.expression != nullptr && recipe.expression->serial) write_serial(text, *recipe.expression);
  if (!recipe.reducers.empty()) write_reducers(text, recipe);
  if (!recipe.item_functions.empty()) write_item_functions(text, recipe.item_functions);
  text.line("{}\n#include \"{}.cl\"", recipe.preamble, recipe.name);
  return text.take();
}

runtime::Kernel& kernel_for(runtime::Device& device, const KernelRecipe& recipe) {
  return device.kernel(SourceKey(recipe).text, [&] {
    std::vector<const UserFunction*> called(recipe.helpers.begin(), recipe.helpers.end());
    for (const StagedReducer& staged : recipe.reducers)
      std::ranges::copy(staged.reducer->user_functions, std::back_inserter(called));
    if (recipe.expression != nullptr) {
      for (const Instruction& step : recipe.expression->code) {
        if (step.function != nullptr && step.function->user != nullptr) called.push_back(step.function->user);
      }
    }
    const std::string entry(recipe.name.substr(recipe.name.rfind('/') + 1));
    return runtime::KernelSource{generate_source(recipe), entry, user_code(called)};
  });
}

}  // namespace tilecl::detail
