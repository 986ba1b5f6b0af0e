#include "host/job/run/struct_layout.hpp"

#include <algorithm>

#include "host/ops/call/coerce.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

struct StructField {
  std::vector<std::byte> bytes;
  std::size_t alignment = 1;
};

StructField array_field(const Value& value) {
  const Array* x = value.array();
  if (x == nullptr || x->size() == 0)
    refuse_value("a field of a struct", "a typed scalar or array, such as int32(3) or float32([0.5, 1])",
                 value);
  StructField field{std::vector<std::byte>(x->size() * size_of(x->dtype())), size_of(x->dtype())};
  x->read(x->dtype(), field.bytes);
  return field;
}

/// The last axis has the lanes, and any others make it an array of vectors.
StructField vector_field(const Value& value) {
  const StructField items = array_field(value);
  const Array& x = *value.array();
  const std::int64_t lanes = x.ndim() > 0 ? x.shape().back() : 0;
  if (std::ranges::count(std::array{2, 3, 4, 8, 16}, lanes) == 0 || kind_of(x.dtype()) == Kind::complex)
    refuse_value("a vector", "a real array whose last axis has 2, 3, 4, 8 or 16 items", value);
  const std::int64_t used = lanes * item_bytes(x.dtype());
  StructField field{{}, static_cast<std::size_t>(power_above(used))};
  for (auto vector = items.bytes.begin(); vector != items.bytes.end(); vector += used) {
    field.bytes.insert(field.bytes.end(), vector, vector + used);
    field.bytes.resize(round_up(field.bytes.size(), field.alignment));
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
    whole.bytes.resize(round_up(whole.bytes.size(), field.alignment));
    whole.bytes.insert(whole.bytes.end(), field.bytes.begin(), field.bytes.end());
    whole.alignment = std::max(whole.alignment, field.alignment);
  }
  whole.bytes.resize(round_up(whole.bytes.size(), whole.alignment));
  return whole;
}

}  // namespace

Bytes struct_of(const Syntax& fields, Interpreter& interpreter) {
  return {struct_field(fields, interpreter).bytes};
}

}  // namespace tilecl::detail
