#include "host/job/run/argument_parser.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "host/core/refuse.hpp"

namespace tilecl::detail {
namespace {

Syntax struct_fields(const Json& list) {
  Syntax fields{Syntax::Kind::list};
  for (const Json& json : expect(list, Json::value_t::array, "'struct'")) {
    if (json.is_object()) check_keys(json, {"struct", "vector"});
    if (json.is_object() && json.size() != 1) refuse("give one of 'struct' and 'vector'");
    const std::string& word = fields.words.emplace_back(json.is_object() ? json.begin().key() : "");
    fields.children.push_back(word == "struct" ? struct_fields(json.front())
                                               : parse_term(word.empty() ? json : json.front()));
  }
  return fields;
}

bool is_normalized(const Json& entry) {
  const Json given = entry.value("normalized", Json(false));
  if (!given.is_boolean()) refuse("'normalized' has to be true or false, not {}", excerpt(given.dump()));
  return given.get<bool>();
}

/// Sets the choice to the place of the entry's word among the names, if it has that key.
template <class Choice>
void choose(Choice& choice, const Json& entry, const char* key, const std::vector<std::string>& names) {
  if (!entry.contains(key)) return;
  const std::string& word = expect_string(entry[key], fmt::format("'{}'", key));
  const auto found = std::ranges::find(names, word);
  if (found == names.end())
    refuse("'{}' has to be one of {}, not '{}'", key, fmt::join(names, ", "), excerpt(word));
  choice = static_cast<Choice>(found - names.begin());
}

Sampler sampler_in(const Json& entry) {
  check_keys(expect(entry, Json::value_t::object, "'sampler'"), {"normalized", "addressing", "filter"});
  Sampler sampler{is_normalized(entry)};
  choose(sampler.addressing, entry, "addressing",
         {"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"});
  choose(sampler.filter, entry, "filter", {"nearest", "linear"});
  return sampler;
}

}  // namespace

Syntax parse_term(const Json& json) {
  if (json.is_string()) return parse_expression(json.get<std::string>());
  if (json.is_object())
    refuse("it has to be a number or an expression in a string, not {}", excerpt(json.dump()));
  if (!json.is_array()) return {.literal = constant_in(json)};
  Syntax list{Syntax::Kind::list};
  for (const Json& item : json) list.children.push_back(parse_term(item));
  return list;
}

KernelStep::Argument parse_argument(const Json& json) {
  using Kind = KernelStep::Argument::Kind;
  if (!json.is_object()) return {Kind::expression, parse_term(json)};
  if (json.contains("image")) {
    check_keys(json, {"image", "normalized"});
    KernelStep::Argument pixels = parse_argument(json["image"]);
    pixels.normalized = is_normalized(json);
    return pixels;
  }
  check_keys(json, {"in", "local", "struct", "image", "sampler"});
  if (json.size() != 1) refuse("give one of 'in', 'local', 'struct', 'image' and 'sampler'");
  if (json.contains("struct")) return {Kind::fields, struct_fields(json.front())};
  if (json.contains("sampler")) return {Kind::sampler, {}, sampler_in(json.front())};
  return {json.contains("in") ? Kind::in : Kind::local, parse_term(json.front())};
}

}  // namespace tilecl::detail
