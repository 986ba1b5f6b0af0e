#include "host/codegen/places.hpp"

#include <algorithm>

namespace tilecl::detail {
namespace {

/// Writes source_N(operands, item, steps...). It gives the address of the stored item that the extended input
/// N shows so many steps along each of its axes from `item`, or -1 for a constant border.
void write_source(Text& text, std::size_t input, const Extension& extension) {
  constexpr std::array names{"constant", "edge", "reflect", "symmetric", "wrap"};
  std::string steps;
  for (std::size_t axis = 0; axis < extension.axes.size(); ++axis) steps += fmt::format(", int i{}", axis);
  text.line("INLINE int source_{}(const Operands* o, uint item{}) {{", input, steps);
  text.line("  int at = o->origin{};\n  bool is_stored = true;", input);
  for (std::size_t axis = extension.axes.size(); axis-- > 0;) {
    if (axis == 0) {
      text.line("  i0 += item;");
    } else {
      text.line("  const uint q{1} = divide_by(item, o->size_multiplier{0}_{1}, o->size_shift{0}_{1});",
                input, axis);
      text.line("  i{1} += item - q{1} * o->size{0}_{1};\n  item = q{1};", input, axis);
    }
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

void PlaceWriter::write(Text& text) const {
  write_type(text);
  write_locate(text);
  write_members(text);
  if (expression_.has_extensions()) text.line("#include \"lib/borders.cl\"");
  for (std::size_t input = 0; input < expression_.inputs.size(); ++input) {
    if (const auto& extension = expression_.inputs[input].extension) write_source(text, input, *extension);
  }
  write_staging(text);
}

void PlaceWriter::write_type(Text& text) const {
  text.line("typedef struct {{\n  uint column, flat;");
  for (std::size_t operand = 0; operand < form_.access.size(); ++operand)
    text.line("  {} at{};", form_.access[operand] == Access::address ? "long" : "int", operand);
  for (std::size_t axis = 0; axis < form_.patch.size(); ++axis)
    text.line("  int index{0}, step{0}, repeats{0};", axis);
  if (expression_.serial) text.line("  int serial0, serial1, serial2;\n  const serial_t* results;");
  if (form_.staged != 0) text.line("  int staged;");
  text.line("}} Place;");
}

/// Splits the index `rest` over the axes first to end - 1.
void PlaceWriter::write_indexes(Text& text, std::string_view rest, std::size_t first, std::size_t end) const {
  for (std::size_t axis = end; axis-- > first;) {
    if (axis == first) return text.line("  int i{} = {};", axis, rest);
    text.line("  const uint q{0} = divide_by({1}, o->multiplier{0}, o->shift{0});", axis, rest);
    text.line("  int i{0} = {1} - q{0} * o->extent{0};\n  {1} = q{0};", axis, rest);
  }
}

void PlaceWriter::write_locate(Text& text) const {
  text.line("INLINE Place locate(const Operands* o, uint outer, uint inner) {{\n  Place place = {{0}};");
  write_indexes(text, "outer", 0, form_.outer.size());
  write_indexes(text, "inner", form_.outer.size(), last_axis_ + 1);
  // The last patch along an axis moves back to fit, and repeats some of its neighbour's work.
  for (std::size_t axis = 0; axis < form_.patch.size(); ++axis) {
    text.line("  place.index{0} = min(i{0} * {1}, (int)o->length{0} - {1});", axis, form_.patch[axis]);
    text.line("  place.repeats{0} = i{0} * {1} - place.index{0};\n  i{0} = place.index{0};", axis,
              form_.patch[axis]);
  }
  text.line("  const int column = i{} * LANES;\n  place.column = column;", last_axis_);
  text.line("  place.flat = column{};",
            form_.inner.size() > 1 ? fmt::format(" + q{} * o->width", last_axis_) : "");
  for (std::size_t operand = 0; operand < form_.access.size(); ++operand) {
    if (form_.access[operand] == Access::scalar) continue;
    std::string address = fmt::format("o->offset{}", operand);
    for (std::size_t axis = 0; axis < last_axis_; ++axis)
      address += along(operand, axis, fmt::format("i{}", axis));
    text.line("  place.at{} = {}{};", operand, address, along(operand, last_axis_, "column"));
  }
  text.line("  return place;\n}}");
}

void PlaceWriter::write_members(Text& text) const {
  text.line("#define PATCH {}", form_.members());
  if (form_.patch.empty())
    return text.line("#define member_of(place, member) (place)\n#define is_repeat(place) false");
  std::string repeats = "false";
  for (std::size_t axis = 0; axis < form_.patch.size(); ++axis) {
    if (form_.patch[axis] > 1) repeats += fmt::format(" | (place.step{0} < place.repeats{0})", axis);
  }
  text.line("INLINE bool is_repeat(Place place) {{ return {}; }}", repeats);
  text.line("INLINE Place packs_on(Place place, int packs) {{");
  text.line("  place.step{} += packs;\n  place.column += packs * LANES;\n  return place;\n}}", last_axis_);
  text.line("INLINE Place member_of(Place place, int member) {{");
  std::int64_t faster = form_.patch.back();
  for (std::size_t axis = last_axis_; axis-- > 0; faster *= form_.patch[axis])
    text.line("  place.step{} = member / {} % {};", axis, faster, form_.patch[axis]);
  text.line("  return packs_on(place, member % {});\n}}", form_.patch.back());

  const auto counted = [](std::size_t first, std::size_t end) {
    std::string number = "0";
    for (std::size_t axis = first; axis < end; ++axis)
      number = fmt::format("({1} * o->length{0} + place.index{0} + place.step{0})", axis, number);
    return number;
  };
  text.line("INLINE uint row_of(const Operands* o, Place place) {{ return {}; }}",
            counted(0, form_.outer.size()));
  text.line("INLINE uint flat_of(const Operands* o, Place place) {{ return {} * o->width + place.column; }}",
            counted(form_.outer.size(), last_axis_));
}

void PlaceWriter::write_staging(Text& text) const {
  text.line("#define HAS_STAGED {:d}", form_.staged != 0);
  if (form_.staged == 0) return;
  std::string each;
  for (std::size_t input = 0; input < expression_.inputs.size(); ++input) {
    if (!form_.stages(input)) continue;
    const std::string_view type = opencl_name(expression_.operand_type(input));
    text.line(
        "INLINE {} fetch_{}(const Operands* o, Place place) {{\n  const int lane = 0;\n  return {};\n}}",
        type, input, from_memory(input, 0));
    each += fmt::format(" apply({}, {})", input, type);
  }
  text.line("#define EACH_STAGED(apply){}", each);
}

std::string PlaceWriter::along(std::size_t operand, std::size_t axis, std::string_view steps) const {
  const Access access = form_.access[operand];
  const Ties* ties = ties_of(operand);
  if (ties != nullptr && ties->axes[axis] == Ties::still) return {};
  if (axis == last_axis_ && (access == Access::scalar || access == Access::broadcast)) return {};
  if (axis == last_axis_ && access == Access::contiguous) return fmt::format(" + {}", steps);
  return fmt::format(" + {} * o->stride{}_{}", steps, operand, axis);
}

PlaceWriter::Moves PlaceWriter::moves_of(std::size_t operand, std::int64_t tap) const {
  const Ties* ties = ties_of(operand);
  Moves moves;
  for (std::size_t axis = 0; axis < form_.patch.size(); ++axis) {
    const int direction = ties != nullptr && ties->by_index ? ties->axes[axis] : static_cast<int>(axis);
    if (direction != Ties::still)
      moves.steps[direction] += fmt::format(" + place.step{}{}", axis, axis == last_axis_ ? " * LANES" : "");
  }
  if (operand >= expression_.inputs.size()) return moves;
  const Input& input = expression_.inputs[operand];
  const std::vector<Axis>& taps = input.layout.taps;
  for (std::size_t at = taps.size(); at-- > 0; tap /= taps[at].extent) {
    const std::string steps = input.is_serial && at < serial_axes ? fmt::format("place.serial{}", at)
                                                                  : std::to_string(tap % taps[at].extent);
    const int direction = ties != nullptr ? ties->taps[at] : Ties::own;
    if (direction == Ties::own) moves.items += fmt::format(" + {} * o->tap{}_{}", steps, operand, at);
    if (direction == Ties::unit) moves.items += " + " + steps;
    if (direction >= 0) moves.steps[direction] += " + " + steps;
  }
  return moves;
}

std::string PlaceWriter::laid_out(std::size_t operand, const Moves& moves) const {
  std::string address = fmt::format("place.at{}{}", operand, moves.items);
  if (ties_of(operand) != nullptr && ties_of(operand)->by_index) return address;
  for (const auto& [axis, steps] : moves.steps) address += along(operand, axis, "(0" + steps + ")");
  return address;
}

std::string PlaceWriter::source(std::size_t input, std::int64_t tap, bool of_lane) const {
  Moves moves = moves_of(input, tap);
  std::string call = fmt::format("source_{}(o, {}", input, laid_out(input, moves));
  if (ties_of(input) == nullptr || !ties_of(input)->by_index) moves.steps.clear();
  const int axes = static_cast<int>(expression_.inputs[input].extension->axes.size());
  if (of_lane && form_.localities[input] == Locality::rows) call += along(input, last_axis_, "lane");
  if (of_lane && form_.localities[input] == Locality::row) moves.steps[axes - 1] += " + lane";
  for (int axis = 0; axis < axes; ++axis) call += ", 0" + moves.steps[axis];
  return call + ")";
}

std::string PlaceWriter::pack_address(std::size_t operand, std::int64_t tap) const {
  const bool is_extended = operand < expression_.inputs.size() && expression_.inputs[operand].extension;
  return is_extended ? source(operand, tap, false) : laid_out(operand, moves_of(operand, tap));
}

std::string PlaceWriter::lane_address(std::size_t operand, std::int64_t tap) const {
  return pack_address(operand, tap) + along(operand, last_axis_, "lane");
}

std::string PlaceWriter::from_memory(std::size_t input, std::int64_t tap) const {
  const Extension* extension = expression_.inputs[input].extension.get();
  if (extension == nullptr) return fmt::format("o->data{}[{}]", input, lane_address(input, tap));
  const std::string address = source(input, tap, true);
  const std::string item = fmt::format("o->data{}[{}{}]", input, address,
                                       form_.localities[input] >= Locality::run ? " + lane" : "");
  return extension->border == Border::constant
             ? fmt::format("({} < 0 ? o->fill{} : {})", address, input, item)
             : item;
}

std::string PlaceWriter::item(std::size_t input, std::int64_t tap) const {
  if (form_.access[input] == Access::scalar) return fmt::format("o->scalar{}", input);
  // The compiler then sees what the lanes share, such as a block of four random words.
  if ((form_.aligned_counters >> input & 1) != 0)
    return fmt::format("(({}) & -(long)LANES) | lane", pack_address(input));
  if (form_.access[input] == Access::address) return lane_address(input, tap);
  if (!form_.stages(input)) return from_memory(input, tap);
  const std::string steps =
      expression_.serial ? fmt::format(" + place.step{} + place.serial2", last_axis_) : "";
  return fmt::format("o->staged{}[place.staged{}]", input, steps);
}

}  // namespace tilecl::detail
