#include "host/job/run/file_options.hpp"

namespace tilecl::detail {
namespace {

using Type = Json::value_t;

/// Sets `option` from the key, if the entry has that.
template <class Option, class Parse>
void take(const Json& entry, const char* key, Option& option, Parse parse) {
  if (entry.contains(key)) option = at_place(fmt::format("'{}'", key), [&] { return parse(entry[key]); });
}

std::string text(const Json& json) {
  const std::string& value = expect_string(json, "it");
  if (value.find('\0') != std::string::npos) refuse("it holds a NUL");
  return value;
}

bool truth(const Json& json) { return expect(json, Type::boolean, "it").get<bool>(); }

char letter(const Json& json) {
  const std::string value = text(json);
  if (value.size() != 1)
    refuse(R"(it has to be one ASCII character, such as ",", "\t" or " ", not {})", excerpt(json.dump()));
  return value[0];
}

std::int64_t integer(const Json& json) {
  constexpr double largest = 0x1p62;
  if (!json.is_number() || json != std::trunc(json.get<double>()) || std::abs(json.get<double>()) > largest)
    refuse("it has to be a whole number, not {}", excerpt(json.dump()));
  return json.get<std::int64_t>();
}

std::int64_t count(const Json& json) {
  if (integer(json) < 0) refuse("it must not be negative");
  return integer(json);
}

Column column(const Json& json) { return json.is_string() ? Column(text(json)) : integer(json); }

std::string cell(const Json& json) { return json.is_number() ? json.dump() : text(json); }

std::optional<std::string> text_or_null(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(text(json));
}

std::array<double, 2> low_and_high(const Json& json) {
  if (!json.is_array() || json.size() != 2 || !json[0].is_number() || !json[1].is_number())
    refuse("it has to be [low, high], or an expression in a string, not {}", excerpt(json.dump()));
  return {json[0].get<double>(), json[1].get<double>()};
}

/// For an option that may be an expression in a string.
template <class Option, class Parse>
void take_term(const Json& entry, const char* key, Option& constant, std::optional<Syntax>& expression,
               Parse parse) {
  if (!entry.contains(key)) return;
  expression.reset();
  if (!entry[key].is_string()) return take(entry, key, constant, parse);
  take(entry, key, expression, [](const Json& json) { return parse_expression(text(json)); });
}

/// One item serves as a list.
template <class Item>
auto list_of(Item (*parse)(const Json&)) {
  return [parse](const Json& json) {
    std::vector<Item> items;
    for (const Json& item : as_list(json)) items.push_back(parse(item));
    return items;
  };
}

}  // namespace

void parse_file_options(const Json& entry, JobPlan::Input& input) {
  check_keys(entry,
             {"path",      "default",     "dtype",           "key",        "columns",  "labels", "ragged",
              "skip_rows", "delimiter",   "decimal",         "header",     "encoding", "shape",  "offset",
              "missing",   "skip_footer", "keep_empty_rows", "short_rows", "unpack",   "field",  "records"});
  Json all = input.definition.empty() ? Json::object() : Json::parse(input.definition);
  all.update(entry);
  all.erase("path");
  input.definition = all.empty() ? "" : canonical_text(all);
  LoadOptions& options = input.options;
  const bool is_category = entry.contains("dtype") ? entry["dtype"] == "category" : entry.contains("labels");
  if (is_category) {
    input.labels = input.labels.value_or(input.name);
    options.dtype.reset();
    take(entry, "labels", input.labels, text);
  } else {
    if (entry.contains("labels")) refuse(R"('labels' goes with "dtype": "category")");
    if (entry.contains("dtype")) input.labels.reset();
    take(entry, "dtype", options.dtype, [](const Json& json) { return dtype_named(text(json)); });
  }
  if (entry.contains("columns")) options.columns.clear(), options.column.reset();
  if (entry.contains("columns") && entry["columns"].is_array()) {
    take(entry, "columns", options.columns, list_of(column));
    if (options.columns.empty()) refuse("'columns' is empty; leave it out to read all");
  } else {
    take(entry, "columns", options.column, column);
  }
  take(entry, "key", options.key, text);
  take(entry, "ragged", options.ragged, truth);
  take(entry, "skip_rows", options.skip_rows, count);
  take(entry, "delimiter", options.delimiter, letter);
  take(entry, "decimal", options.decimal, letter);
  if (options.decimal && options.decimal != '.' && options.decimal != ',')
    refuse(R"('decimal' has to be "." or ",")");
  take(entry, "header", options.header, truth);
  take(entry, "encoding", options.encoding, text);
  take(entry, "shape", options.shape, list_of(integer));
  take(entry, "offset", options.offset, count);
  input.has_offset |= entry.contains("offset");
  take(entry, "missing", options.missing, list_of(cell));
  take(entry, "skip_footer", options.skip_footer, count);
  take(entry, "keep_empty_rows", options.keep_empty_rows, truth);
  take(entry, "short_rows", options.short_rows, truth);
  take(entry, "unpack", options.unpack, truth);
  take(entry, "field", options.field, text);
  take(entry, "records", options.records, truth);
}

void parse_file_options(const Json& entry, JobPlan::Output& output) {
  check_keys(entry, {"path", "key", "delimiter", "columns", "labels", "ragged", "rate", "range"});
  take(entry, "key", output.options.key, text);
  take(entry, "delimiter", output.options.delimiter, letter);
  take(entry, "columns", output.options.columns, list_of(text));
  if (entry.contains("labels")) output.labels.reset(), output.column_labels.clear();
  if (entry.contains("labels") && entry["labels"].is_array()) {
    take(entry, "labels", output.column_labels, list_of(text_or_null));
  } else {
    take(entry, "labels", output.labels, text);
  }
  take_term(entry, "rate", output.options.rate, output.rate, integer);
  take_term(entry, "range", output.options.range, output.range, low_and_high);
  take(entry, "ragged", output.options.ragged, truth);
}

void check_dictionaries(const JobPlan& plan, const JobPlan::Output& output) {
  if (output.labels) plan.dictionary_named(*output.labels);
  for (const std::optional<std::string>& labels : output.column_labels) {
    if (labels) plan.dictionary_named(*labels);
  }
}

}  // namespace tilecl::detail
