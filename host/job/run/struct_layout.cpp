#include "host/job/run/struct_layout.hpp"

#include <algorithm>

#include "host/ops/call/coerce.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

struct StructField {
  std::vector<std::byte> bytes;
  std::size_t alignment = 1;
  StructMarks marks{};
  bool has_only_scalars = true;

  void pad_to(std::size_t multiple) {
    bytes.resize(round_up(bytes.size(), multiple));
    marks.resize(bytes.size());
  }
  void append(const StructField& other, std::size_t first, std::size_t count) {
    std::ranges::copy(std::span(other.bytes).subspan(first, count), std::back_inserter(bytes));
    std::ranges::copy(std::span(other.marks).subspan(first, count), std::back_inserter(marks));
    has_only_scalars = has_only_scalars && other.has_only_scalars;
  }
};

StructField array_field(const Value& value) {
  const Array* x = value.array();
  if (x == nullptr || x->size() == 0)
    refuse_value("a field of a struct", "a typed scalar or array, such as int32(3) or float32([0.5, 1])",
                 value);
  StructField field{std::vector<std::byte>(x->size() * size_of(x->dtype())), size_of(x->dtype())};
  x->read(x->dtype(), field.bytes);
  const StructMarks of_item = marks_of(x->dtype());
  while (field.marks.size() < field.bytes.size())
    field.marks.insert(field.marks.end(), of_item.begin(), of_item.end());
  field.has_only_scalars = x->size() == 1;
  return field;
}

/// The last axis has the lanes, and any others make it an array of vectors.
StructField vector_field(const Value& value) {
  const StructField items = array_field(value);
  const Array& x = *value.array();
  const std::int64_t lanes = x.ndim() > 0 ? x.shape().back() : 0;
  if (std::ranges::count(std::array{2, 3, 4, 8, 16}, lanes) == 0 || kind_of(x.dtype()) == Kind::complex)
    refuse_value("a vector", "a real array whose last axis has 2, 3, 4, 8 or 16 items", value);
  const std::size_t used = lanes * size_of(x.dtype());
  StructField field{{}, power_above(used)};
  for (std::size_t first = 0; first < items.bytes.size(); first += used) {
    field.append(items, first, used);
    field.pad_to(field.alignment);
  }
  return field;
}

/// Each field lies at a multiple of its alignment, and the whole is a multiple of the largest.
StructField struct_field(const Syntax& fields, Interpreter& interpreter) {
  StructField whole;
  for (std::size_t at = 0; at < fields.children.size(); ++at) {
    const Syntax& syntax = fields.children[at];
    const StructField field = fields.words[at] == "struct"   ? struct_field(syntax, interpreter)
                              : fields.words[at] == "vector" ? vector_field(interpreter.evaluate(syntax))
                                                             : array_field(interpreter.evaluate(syntax));
    whole.pad_to(field.alignment);
    whole.append(field, 0, field.bytes.size());
    whole.alignment = std::max(whole.alignment, field.alignment);
  }
  whole.pad_to(whole.alignment);
  return whole;
}

}  // namespace

Bytes struct_of(const Syntax& fields, Interpreter& interpreter, StructMarks& marks) {
  StructField whole = struct_field(fields, interpreter);
  if (!whole.has_only_scalars) marks = std::move(whole.marks);
  return {std::move(whole.bytes)};
}

}  // namespace tilecl::detail
