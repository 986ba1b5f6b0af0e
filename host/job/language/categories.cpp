#include "host/job/language/categories.hpp"

#include <algorithm>
#include <tilecl/elementwise.hpp>

#include "host/graph/node.hpp"
#include "runtime/base/text.hpp"

namespace tilecl::detail {
namespace {

using Form = Category::Form;

/// Whether the word is in a list that has a space on each side of every word.
bool is_listed(std::string_view list, std::string_view word) {
  return list.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

// Functions by what they do with codes.
constexpr std::string_view picking =
    " amax amin broadcast_to copy cummax cummin delete expand_dims flatten flip fliplr "
    "flipud max "
    "min moveaxis partition ravel repeat reshape roll segment_sort sort squeeze swapaxes take "
    "take_along_axis "
    "tile top_k transpose unique unique_all unique_counts unique_inverse unique_values ";
constexpr std::string_view merging =
    " append concat concatenate hstack intersect1d maximum minimum setdiff1d setxor1d union1d where ";
constexpr std::string_view stacking = " array column_stack stack vstack ";
constexpr std::string_view matching =
    " array_equal equal greater greater_equal isin less less_equal not_equal searchsorted ";
constexpr std::string_view casting =
    " astype float32 float64 int16 int32 int64 int8 uint16 uint32 uint64 uint8 ";

const Category* labelled(const Value& value) {
  const Category* category = Category::of(value);
  return category != nullptr && category->form == Form::labels ? category : nullptr;
}

/// Those of the values and of their tuples' items, with null for whatever is no category.
std::vector<const Category*> categories_in(std::span<const Value> values) {
  std::vector<const Category*> found;
  for (const Value& value : values) {
    for (const Value& item : value.tuple() != nullptr ? std::span(*value.tuple()) : std::span(&value, 1))
      found.push_back(Category::of(item));
  }
  return found;
}

void note_unrelated(const Context& context, std::vector<const Category*> categories) {
  std::erase(categories, nullptr);
  for (const Category* other : categories) {
    if (other->dictionary == categories[0]->dictionary) continue;
    return engine_of(context)->notice(fmt::format(
        "the codes of '{}' and '{}' are unrelated; to compare them, give both inputs the same \"labels\"",
        categories[0]->dictionary->name, other->dictionary->name));
  }
}

/// -1, with a notice, if there is no such label.
std::int64_t code_of(const Context& context, const Category& category, const std::string& label) {
  constexpr std::size_t most_compared = 10000;
  const std::vector<std::string>& labels = category.dictionary->labels;
  const auto found = std::ranges::lower_bound(labels, label);
  if (found != labels.end() && *found == label) return found - labels.begin();
  engine_of(context)->notice(
      fmt::format("'{}' has no label '{:.40}'{}", category.dictionary->name, label,
                  labels.size() <= most_compared ? runtime::suggestion(label, labels) : ""));
  return -1;
}

Value with_codes_for_labels(const Context& context, const Category& category, const Value& value) {
  if (value.text() != nullptr) return code_of(context, category, *value.text());
  if (value.tuple() == nullptr) return value;
  std::vector<Value> items;
  for (const Value& item : *value.tuple()) items.push_back(with_codes_for_labels(context, category, item));
  return Value::list_of(std::move(items));
}

/// A function that gives several arrays has the codes first.
Value with_category(const Category& category, const Value& result) {
  if (result.array() != nullptr) return category.on(*result.array());
  if (result.tuple() == nullptr || result.tuple()->empty()) return result;
  std::vector<Value> items = *result.tuple();
  items[0] = with_category(category, items[0]);
  return result.item_names().empty() ? Value::tuple_of(std::move(items))
                                     : Value::named_tuple_of(result.item_names(), std::move(items));
}

/// Null unless they all have the labels of one dictionary.
const Category* common_category(const std::vector<const Category*>& categories) {
  const bool is_common = std::ranges::all_of(categories, [&](const Category* category) {
    return category != nullptr && category->form == Form::labels &&
           category->dictionary == categories[0]->dictionary;
  });
  return is_common && !categories.empty() ? categories[0] : nullptr;
}

/// The arguments whose items may end up in the result.
std::span<const Value> sources_of(std::string_view function, std::span<const Value> arguments) {
  if (function == "where") return arguments.subspan(1);
  const bool takes_tuple =
      function.starts_with("concat") || function == "hstack" || is_listed(stacking, function);
  return arguments.first(std::min<std::size_t>(takes_tuple ? 1 : 2, arguments.size()));
}

bool holds_category(const Value& value) {
  const auto is_category = [](const Value& item) { return Category::of(item) != nullptr; };
  return value.tuple() != nullptr ? std::ranges::any_of(*value.tuple(), is_category) : is_category(value);
}

}  // namespace

std::optional<Value> compared_with_label(const Context& context, std::string_view symbol, const Value& left,
                                         const Value& right) {
  if ((Category::of(left) == nullptr && Category::of(right) == nullptr) ||
      !is_listed(" == != < <= > >= ", symbol))
    return std::nullopt;
  note_unrelated(context, {Category::of(left), Category::of(right)});
  const bool is_text_first = left.text() != nullptr;
  const std::string* label = (is_text_first ? left : right).text();
  const Value& owner = is_text_first ? right : left;
  if (label == nullptr || labelled(owner) == nullptr) return std::nullopt;
  const Array& codes = *owner.array();
  if (symbol == "==") return codes == code_of(context, *labelled(owner), *label);
  if (symbol == "!=") return codes != code_of(context, *labelled(owner), *label);
  const std::vector<std::string>& labels = labelled(owner)->dictionary->labels;
  const auto equal = std::ranges::equal_range(labels, *label);
  const bool wants_earlier = symbol.starts_with('<') != is_text_first;
  const std::int64_t bound =
      (symbol.ends_with('=') == wants_earlier ? equal.end() : equal.begin()) - labels.begin();
  return wants_earlier ? codes < bound : codes >= bound;
}

Value part_of_category(const Value& owner, const std::vector<Index>& index, Array part) {
  const Category* category = Category::of(owner);
  if (category == nullptr) return part;
  if (category->form != Form::ragged) return category->on(std::move(part));
  if (owner.array()->ndim() != 2 || index.empty() || std::holds_alternative<NewAxis>(Handles::held(index[0])))
    return part;
  if (index.size() == 1 && part.ndim() == 2) return category->on(std::move(part));
  const auto* column = index.size() == 2 ? std::get_if<std::int64_t>(&Handles::held(index[1])) : nullptr;
  if (column == nullptr || (*column != 1 && *column != -1)) return part;
  return Category{category->dictionary}.on(std::move(part));
}

Value reordered_category(const Value& owner, Array items) {
  return labelled(owner) != nullptr ? labelled(owner)->on(std::move(items)) : Value(std::move(items));
}

Value call_with_categories(const Context& context, const Scope& scope, const Builtin& row,
                           const std::vector<std::string>& keywords, std::vector<Value> arguments) {
  const auto run = [&](std::vector<Value> values) {
    return row.run(Call(context, scope, row, keywords, std::move(values)));
  };
  if (std::ranges::none_of(arguments, holds_category) || !keywords[0].empty())
    return run(std::move(arguments));
  const bool is_numpy = row.name.starts_with("np.") || row.name.starts_with("ndarray.");
  const std::string function = row.name.substr(is_numpy ? row.name.find('.') + 1 : 0);
  const std::vector<const Category*> sources = categories_in(sources_of(function, arguments));
  if (is_listed(merging, function) || is_listed(matching, function)) note_unrelated(context, sources);

  const Category* first = labelled(arguments[0]);
  if (first != nullptr && function == "isin" && arguments.size() > 1)
    arguments[1] = with_codes_for_labels(context, *first, arguments[1]);
  Value result = run(arguments);
  if (first != nullptr && is_listed(picking, function)) return with_category(*first, result);
  if (first != nullptr && is_listed(casting, function))
    return with_category({first->dictionary, Form::cast}, result);
  const bool joins = is_listed(merging, function) || is_listed(stacking, function);
  if (const Category* common = joins ? common_category(sources) : nullptr)
    return with_category(*common, result);
  if (function != "sort_by_key" || arguments.size() < 2 || !keywords[1].empty()) return result;
  return Value::tuple_of({reordered_category(arguments[0], *result.tuple()->at(0).array()),
                          reordered_category(arguments[1], *result.tuple()->at(1).array())});
}

}  // namespace tilecl::detail
