#include "host/codegen/extended_loads.hpp"

#include <algorithm>

namespace tilecl::detail {
namespace {

void write_source(Text& text, std::size_t input, const Extension& extension) {
  constexpr std::array names{"constant", "edge", "reflect", "symmetric", "wrap"};
  text.line("INLINE int source_{0}(const Operands* o, uint item, int lane) {{", input);
  text.line("  int at = o->origin{};\n  bool is_stored = true;", input);
  for (std::size_t axis = extension.axes.size(); axis-- > 0;) {
    if (axis == 0) {
      text.line("  int i0 = item;");
    } else {
      text.line("  const uint q{1} = divide_by(item, o->size_multiplier{0}_{1}, o->size_shift{0}_{1});",
                input, axis);
      text.line("  int i{1} = item - q{1} * o->size{0}_{1};\n  item = q{1};", input, axis);
    }
    if (axis + 1 == extension.axes.size()) text.line("  i{} += lane;", axis);
    if (extension.axes[axis].has_border()) {
      text.line("  i{1} -= o->before{0}_{1};", input, axis);
      if (extension.border == Border::constant)
        text.line("  is_stored &= (uint)i{1} < (uint)o->stored{0}_{1};", input, axis);
      text.line("  i{1} = border_{2}(i{1}, o->stored{0}_{1});", input, axis,
                names.at(static_cast<std::size_t>(extension.border)));
    }
    text.line("  at += i{1} * o->stored_stride{0}_{1};", input, axis);
  }
  text.line("  return is_stored ? at : -1;\n}}");
}

}  // namespace

void write_sources(Text& text, const Expression& expression, const KernelForm& form) {
  if (form.spreads.empty()) return;
  text.line("#include \"lib/borders.cl\"");
  for (std::size_t input = 0; input < expression.inputs.size(); ++input) {
    if (const auto& extension = expression.inputs[input].extension) write_source(text, input, *extension);
  }
}

std::string extended_load(const Expression& expression, const KernelForm& form, std::size_t input,
                          std::string_view pack, std::string_view distance) {
  const Spread spread = form.spreads[input];
  const std::string source =
      fmt::format("source_{}(o, {}{}, {})", input, pack, spread == Spread::rows ? distance : "",
                  spread == Spread::row ? "lane" : "0");
  const std::string item =
      fmt::format("o->data{}[{}{}]", input, source, spread >= Spread::run ? " + lane" : "");
  if (expression.inputs[input].extension->border != Border::constant) return item;
  return fmt::format("({} < 0 ? o->fill{} : {})", source, input, item);
}

}  // namespace tilecl::detail
