#include "host/job/run/json.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "host/core/refuse.hpp"
#include "runtime/base/text.hpp"

namespace tilecl::detail {

Json parse_json(std::string_view text) {
  constexpr int deepest = 100;
  constexpr std::size_t most_keys = 10000;
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (depth > deepest) refuse("the JSON nests deeper than the limit of {}", deepest);
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(parsed.get<std::string>()).second) {
      refuse("the key '{}' is repeated; remove one of them", excerpt(parsed.get<std::string>()));
    }
    if (!keys.empty() && keys.back().size() > most_keys)
      refuse("an object passes the limit of {} keys", most_keys);
    return true;
  };
  try {
    return Json::parse(text, watch, true, true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    refuse("this is not valid JSON in UTF-8: {}", message.substr(message.find("] ") + 2, 300));
  }
}

const Json& expect(const Json& value, Json::value_t type, std::string_view what) {
  if (value.type() == type) return value;  // NOLINT(bugprone-return-const-ref-from-parameter)
  refuse("{} has to be a JSON {}, not {}", what, Json(type).type_name(), excerpt(value.dump()));
}

const std::string& expect_string(const Json& value, std::string_view what) {
  return expect(value, Json::value_t::string, what).get_ref<const std::string&>();
}

Value constant_in(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_unsigned()) return json.get<std::uint64_t>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number_float()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_null()) return {};
  if (json.is_object())
    refuse("a param is a number, a string, true, false, null or a list of those, not an object");
  std::vector<Value> items;
  for (const Json& item : json) items.push_back(constant_in(item));
  return Value::list_of(std::move(items));
}

void check_keys(const Json& object, const std::vector<std::string>& known) {
  for (const auto& entry : object.items()) {
    if (std::ranges::count(known, entry.key()) > 0) continue;
    refuse("unknown key '{}' (the keys are {}){}", excerpt(entry.key()), fmt::join(known, ", "),
           runtime::suggestion(entry.key(), known));
  }
}

std::string canonical_text(const Json& json) {
  if (!json.is_structured()) return json.dump();
  std::vector<std::string> parts;
  for (const auto& item : json.items())
    parts.push_back((json.is_object() ? Json(item.key()).dump() + ':' : "") + canonical_text(item.value()));
  if (json.is_array()) return fmt::format("[{}]", fmt::join(parts, ","));
  std::ranges::sort(parts);
  return fmt::format("{{{}}}", fmt::join(parts, ","));
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 100;
  return text.size() <= longest ? std::string(text) : fmt::format("{:.{}}...", text, longest);
}

const Json& required(const Json& entry, const char* key) {
  if (!entry.contains(key)) refuse("'{}' is missing", key);
  return entry[key];
}

Json as_list(const Json& json) { return json.is_array() ? json : Json::array({json}); }

}  // namespace tilecl::detail
