#pragma once

#include <filesystem>
#include <string>
#include <vector>

// Paths and keys in which * stands for any run of characters other than /.

namespace tilecl::detail {

inline bool is_pattern(std::string_view text) { return text.find('*') != std::string_view::npos; }

/// The names that match, in natural order: 2 comes before 10.
std::vector<std::string> names_matching(std::string_view pattern, std::vector<std::string> names);

/// The same for files. It refuses a pattern that none matches.
std::vector<std::string> paths_matching(const std::filesystem::path& pattern);

/// Refuses a key that names none of a file's arrays, or the lack of one.
[[noreturn]] void refuse_key(const std::string& file, const std::string& key, std::vector<std::string> keys);

}  // namespace tilecl::detail
