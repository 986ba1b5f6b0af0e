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
  check_keys(entry, {"path", "default", "dtype", "key", "columns", "labels", "ragged", "skip_rows",
                     "delimiter", "decimal", "header", "encoding", "shape", "offset"});
  LoadOptions& options = input.options;
  const bool is_category = entry.contains("dtype") ? entry["dtype"] == "category" : entry.contains("labels");
  if (is_category) {
    input.labels = input.name;
    take(entry, "labels", input.labels, text);
  } else {
    if (entry.contains("labels")) refuse(R"('labels' goes with "dtype": "category")");
    take(entry, "dtype", options.dtype, [](const Json& json) { return dtype_named(text(json)); });
  }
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
}

void parse_file_options(const Json& entry, JobPlan::Output& output) {
  check_keys(entry, {"path", "key", "delimiter", "columns", "labels", "ragged"});
  take(entry, "key", output.options.key, text);
  take(entry, "delimiter", output.options.delimiter, letter);
  take(entry, "columns", output.options.columns, list_of(text));
  take(entry, "labels", output.labels, text);
  take(entry, "ragged", output.options.ragged, truth);
}

}  // namespace tilecl::detail
