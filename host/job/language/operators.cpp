#include "host/job/language/operators.hpp"

#include <algorithm>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>

#include "host/core/shape.hpp"
#include "host/graph/node.hpp"
#include "host/job/language/categories.hpp"
#include "host/ops/call/coerce.hpp"
#include "host/ops/elementwise/elementwise.hpp"
#include "host/ops/elementwise/functions.hpp"
#include "host/ops/index/indexing.hpp"
#include "host/ops/linalg/table_rows.hpp"
#include "host/ops/sparse/table_rows.hpp"

namespace tilecl::detail {
namespace {

bool is_numeric(const Value& value) { return value.number() != nullptr || value.array() != nullptr; }

/// Without fp64, a list of floats would be rounded before it met an array of integers.
std::optional<Array> with_unrounded_list(const Context& context, const Function& function, const Value& left,
                                         const Value& right, std::string_view what) {
  const bool integers_first = right.tuple() != nullptr;
  const auto both = to_split(context, integers_first ? right : left, integers_first ? left : right, what,
                             function.name == "add");
  return both ? compute_split(function, both->second, both->first, integers_first) : std::nullopt;
}

Value operate(const Context& context, std::string_view symbol, std::initializer_list<Value> values) {
  const auto function = std::ranges::find_if(elementwise_functions(), [&](const Function& row) {
    return row.symbol == symbol && row.arity == std::ssize(values);
  });
  const auto what = [&] { return fmt::format("an operand of '{}'", symbol); };
  const Value& left = *values.begin();
  const Value& right = *std::rbegin(values);
  if (left.tuple() != nullptr || right.tuple() != nullptr) {
    if (const auto result = with_unrounded_list(context, *function, left, right, what())) return *result;
  }
  std::vector<Operand> operands;
  operands.reserve(values.size());
  for (const Value& value : values)
    operands.push_back(to_operand(context, value, is_numeric(value) ? "" : what()));
  return value_of(compute(*function, operands));
}

bool are_equal(const Context& context, const Value& a, const Value& b) {
  if (is_numeric(a) && is_numeric(b)) return to_truth(operate(context, "==", {a, b}), "comparing tuples");
  if (a.text() != nullptr && b.text() != nullptr) return *a.text() == *b.text();
  if (a.tuple() == nullptr || b.tuple() == nullptr) return a.is_none() && b.is_none();
  return std::ranges::equal(*a.tuple(), *b.tuple(),
                            [&](const Value& x, const Value& y) { return are_equal(context, x, y); });
}

Value like(const Value& model, std::vector<Value> items) {
  return model.is_list() ? Value::list_of(std::move(items)) : Value::tuple_of(std::move(items));
}

/// Python's + and * on tuples and lists.
Value sequence_operation(std::string_view symbol, const Value& left, const Value& right) {
  constexpr std::int64_t most_items = 1 << 20;
  const Value& sequence = left.tuple() != nullptr ? left : right;
  const bool joins = symbol == "+" && left.tuple() != nullptr && right.tuple() != nullptr;
  const Number* factor = (left.tuple() != nullptr ? right : left).number();
  if (!joins && (symbol != "*" || factor == nullptr || kind_of(*factor) > Kind::integer)) {
    refuse("'{}' does not take {} and {}; make a list an array with array()", symbol, describe(left),
           describe(right));
  }
  const std::vector<Value>& added = joins ? *right.tuple() : *sequence.tuple();
  const std::int64_t times = joins ? 1 : as<std::int64_t>(*factor);
  std::vector<Value> items = joins ? *left.tuple() : std::vector<Value>{};
  for (std::int64_t done = 0; done < times && !added.empty(); ++done) {
    items.insert(items.end(), added.begin(), added.end());
    if (std::ssize(items) > most_items)
      refuse("a list passes the limit of {} items; use an array", most_items);
  }
  return like(sequence, std::move(items));
}

}  // namespace

Value unary_operation(const Context& context, std::string_view symbol, const Value& operand) {
  if (symbol == "not") return !to_truth(operand, "'not'");
  if (operand.sparse() != nullptr && symbol != "~")
    return sparse_operation(context, "*", operand, symbol == "-" ? -1 : 1);
  if (symbol == "+") return value_of(to_operand(context, operand, "the operand of '+'"));
  return operate(context, symbol, {operand});
}

Value binary_operation(const Context& context, std::string_view symbol, const Value& left,
                       const Value& right) {
  if (symbol == "@") return matmul_of_values(context, left, right);
  if (left.sparse() != nullptr || right.sparse() != nullptr)
    return sparse_operation(context, symbol, left, right);
  if (const std::optional<Value> truth = compared_with_label(context, symbol, left, right)) return *truth;
  const bool has_array = left.array() != nullptr || right.array() != nullptr;
  if (!has_array && !(is_numeric(left) && is_numeric(right))) {
    if (symbol == "==" || symbol == "!=") return are_equal(context, left, right) == (symbol == "==");
    if (left.tuple() != nullptr || right.tuple() != nullptr) return sequence_operation(symbol, left, right);
  }
  return operate(context, symbol, {left, right});
}

Value operation_in_place(const Context& context, std::string_view symbol, const Value& left,
                         const Value& right) {
  Value result = binary_operation(context, symbol, left, right);
  const Array* before = left.array();
  const Array* after = result.array();
  if (before == nullptr || after == nullptr) return result;
  // An array without axes stands for one of NumPy's scalars, which are replaced and not written.
  if (before->ndim() == 0) return result;
  if (after->shape() != before->shape())
    refuse("'{}=' cannot put a result of shape {} into an array of shape {}", symbol,
           shape_text(after->shape()), shape_text(before->shape()));
  if (!casts_within_kind(after->dtype(), before->dtype())) {
    refuse("'{0}=' cannot put a result of {1} into an array of {2}; write 'a = a {0} b' to change the type",
           symbol, name_of(after->dtype()), name_of(before->dtype()));
  }
  return astype(*after, before->dtype());
}

Index index_from(const Context& context, const Value& value) {
  if (value.is_none()) return NewAxis{};
  if (value.tuple() != nullptr)
    return to_array(context, value, "an index",
                    value.tuple()->empty() ? std::optional(DType::int64) : std::nullopt);
  if (value.array() != nullptr && value.array()->ndim() > 0) return *value.array();
  if (!is_numeric(value) ||
      (value.array() != nullptr ? value.array()->dtype() : default_type(*value.number())) == DType::boolean)
    refuse_value("an index", "an integer, a slice, an array, None or ...", value);
  return to_integer(value, "an index");
}

Value indexed(const Value& owner, const std::vector<Index>& index) {
  if (owner.array() != nullptr) return part_of_category(owner, index, (*owner.array())[index]);
  if (owner.sparse() != nullptr) return sparse_rows(*owner.sparse(), index);
  if (owner.tuple() == nullptr) refuse_value("what is indexed", "an array, a tuple or a list", owner);
  const std::vector<Value>& items = *owner.tuple();
  const std::int64_t count = std::ssize(items);
  if (const auto* position =
          index.size() == 1 ? std::get_if<std::int64_t>(&Handles::held(index[0])) : nullptr) {
    if (*position < -count || *position >= count)
      refuse("index {} is out of range for {}", *position, describe(owner));
    return items[*position < 0 ? *position + count : *position];
  }
  const auto* slice = index.size() == 1 ? std::get_if<Slice>(&Handles::held(index[0])) : nullptr;
  if (slice == nullptr) refuse("{} takes one integer or one slice as its index", describe(owner));
  const SliceRange range = resolve(*slice, count);
  std::vector<Value> chosen;
  for (std::int64_t at = 0; at < range.count; ++at) chosen.push_back(items[range.start + at * range.step]);
  return like(owner, std::move(chosen));
}

}  // namespace tilecl::detail
