#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <tilecl/value.hpp>
#include <vector>

// Reads JSON strictly, with errors that a job's author can act on.
namespace tilecl::detail {

using Json = nlohmann::ordered_json;

/// Allows comments, and refuses a repeated key.
Json parse_json(std::string_view text);

/// Returns the value, or refuses it if it is of another type.
const Json& expect(const Json& value, Json::value_t type, std::string_view what);
const std::string& expect_string(const Json& value, std::string_view what);
const Json& required(const Json& entry, const char* key);
/// A lone value stands for a list of one.
Json as_list(const Json& json);
/// The value that JSON without objects stands for.
Value constant_in(const Json& json);
void check_keys(const Json& object, const std::vector<std::string>& known);

/// The same text for equal JSON, in whatever order its keys are.
std::string canonical_text(const Json& json);

/// The start of a long text.
std::string excerpt(std::string_view text);

}  // namespace tilecl::detail
