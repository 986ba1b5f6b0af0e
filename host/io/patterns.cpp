#include "host/io/patterns.hpp"

#include <fmt/ranges.h>
#include <fnmatch.h>
#include <glob.h>

#include <algorithm>
#include <memory>

#include "host/core/refuse.hpp"
#include "runtime/base/text.hpp"

namespace tilecl::detail {
namespace {

std::string with_only_stars(std::string_view pattern) {
  std::string escaped;
  for (const char letter : pattern) {
    if (letter == '?' || letter == '[' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

/// Sorts by bytes as the name does naturally: each number gets its length in front of it.
std::string natural_key(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    const std::size_t end = std::min(name.find_first_not_of("0123456789"), name.size());
    if (end == 0) {
      key += name[0];
    } else {
      const std::size_t start = std::min(name.find_first_not_of('0'), end);
      key += fmt::format("{:04}{}", end - start, name.substr(start, end - start));
    }
    name.remove_prefix(std::max<std::size_t>(end, 1));
  }
  return key;
}

std::vector<std::string> in_natural_order(std::vector<std::string> names) {
  std::vector<std::pair<std::string, std::string>> keyed;
  keyed.reserve(names.size());
  for (const std::string& name : names) keyed.emplace_back(natural_key(name), name);
  std::ranges::sort(keyed);
  for (std::size_t at = 0; at < names.size(); ++at) names[at] = std::move(keyed[at].second);
  return names;
}

}  // namespace

std::vector<std::string> names_matching(std::string_view pattern, std::vector<std::string> names) {
  const std::string escaped = with_only_stars(pattern);
  std::erase_if(names, [&](const std::string& name) {
    return fnmatch(escaped.c_str(), name.c_str(), FNM_PATHNAME) != 0;
  });
  return in_natural_order(std::move(names));
}

std::vector<std::string> paths_matching(const std::filesystem::path& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, decltype(&globfree)> owner(&found, globfree);
  const auto stops = [](const char* /*folder*/, int cause) {
    return cause == ENOENT || cause == ENOTDIR ? 0 : 1;
  };
  const int status = glob(with_only_stars(pattern.native()).c_str(), GLOB_NOSORT, stops, &found);
  if (status == GLOB_NOMATCH) refuse("no file matches {}", pattern.string());
  if (status != 0) refuse("cannot list a folder of {}", pattern.string());
  return in_natural_order({found.gl_pathv, found.gl_pathv + found.gl_pathc});
}

void refuse_key(const std::string& file, const std::string& key, std::vector<std::string> keys) {
  constexpr std::size_t most_shown = 10;
  if (keys.empty()) refuse("{} holds no array", file);
  keys = in_natural_order(std::move(keys));
  const std::string shown =
      fmt::format("{}{}", fmt::join(keys.begin(), keys.begin() + std::min(keys.size(), most_shown), ", "),
                  keys.size() > most_shown ? ", ..." : "");
  if (key.empty()) refuse("{} holds several arrays ({}); choose with the input's \"key\"", file, shown);
  refuse("{} has no array under the key '{}' (it holds {}){}", file, key, shown,
         runtime::suggestion(key, keys));
}

}  // namespace tilecl::detail
