#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tilecl::runtime {

/// "; did you mean 'mean'?" if one of the names is near the word, otherwise nothing.
std::string suggestion(std::string_view word, const std::vector<std::string>& names);

/// For example "1.5 GiB".
std::string size_text(std::uint64_t bytes);

/// The comma-separated items of a setting, trimmed and in lower case. Empty ones are left out.
std::vector<std::string> setting_items(std::string_view setting);

/// The variable's value, or nothing if it is not set.
std::string environment(const char* name);

}  // namespace tilecl::runtime
