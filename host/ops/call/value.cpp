#include <algorithm>
#include <tilecl/value.hpp>

#include "host/core/refuse.hpp"
#include "host/ops/call/category.hpp"

namespace tilecl {

struct Value::Content {
  std::variant<Number, Array, Sparse, std::string, std::vector<Value>> held;
  bool is_list = false;
  int depth = 0;
  std::int64_t nested_items = 0;  ///< Of all levels. One that is shared counts each time.
  std::vector<std::string> names{};
  detail::Category category{};
};

Value::Value(Number number) : content_(std::make_shared<Content>(Content{number})) {}

Value::Value(Array array) : content_(std::make_shared<Content>(Content{std::move(array)})) {}

Value::Value(Sparse matrix) : content_(std::make_shared<Content>(Content{std::move(matrix)})) {}
Value::Value(std::string text) : content_(std::make_shared<Content>(Content{std::move(text)})) {}

Value Value::tuple_of(std::vector<Value> items) { return sequence(std::move(items), false); }

Value Value::list_of(std::vector<Value> items) { return sequence(std::move(items), true); }

Value Value::named_tuple_of(std::vector<std::string> names, std::vector<Value> items) {
  if (names.size() != items.size())
    detail::refuse("a named tuple of {} items cannot have {} names", items.size(), names.size());
  return sequence(std::move(items), false, std::move(names));
}

Value Value::sequence(std::vector<Value> items, bool is_list, std::vector<std::string> names) {
  constexpr int deepest = 64;
  constexpr std::int64_t most_nested_items = std::int64_t{1} << 28;
  int depth = 0;
  std::int64_t nested_items = std::ssize(items);
  for (const Value& item : items) {
    if (item.is_none()) continue;
    depth = std::max(depth, item.content_->depth);
    nested_items += item.content_->nested_items;
  }
  if (nested_items > most_nested_items)
    detail::refuse("{} items in nested tuples and lists pass the limit of 2**28; use an array", nested_items);
  if (depth == deepest) detail::refuse("tuples and lists nest deeper than the limit of {}", deepest);
  Value result;
  result.content_ = std::make_shared<Content>(
      Content{std::move(items), is_list, depth + 1, nested_items, std::move(names)});
  return result;
}

Array& Value::own_array() {
  if (content_.use_count() > 1 || content_->category.dictionary) *this = Value(*array());
  return const_cast<Array&>(*array());
}

bool Value::is_list() const { return content_ && content_->is_list; }

const Number* Value::number() const { return content_ ? std::get_if<Number>(&content_->held) : nullptr; }

const Array* Value::array() const { return content_ ? std::get_if<Array>(&content_->held) : nullptr; }

const Sparse* Value::sparse() const { return content_ ? std::get_if<Sparse>(&content_->held) : nullptr; }
const std::string* Value::text() const {
  return content_ ? std::get_if<std::string>(&content_->held) : nullptr;
}

const std::vector<Value>* Value::tuple() const {
  return content_ ? std::get_if<std::vector<Value>>(&content_->held) : nullptr;
}

std::vector<std::string> Value::item_names() const {
  return content_ ? content_->names : std::vector<std::string>{};
}

const detail::Category* detail::Category::of(const Value& value) {
  return value.content_ && value.content_->category.dictionary ? &value.content_->category : nullptr;
}

Value detail::Category::on(Array codes) const {
  Value value;
  value.content_ =
      std::make_shared<Value::Content>(Value::Content{.held = std::move(codes), .category = *this});
  return value;
}

}  // namespace tilecl
