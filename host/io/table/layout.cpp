#include "host/io/table/layout.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "host/core/refuse.hpp"
#include "host/io/table/rows.hpp"
#include "runtime/base/text.hpp"

namespace tilecl::detail::table {
namespace {

[[noreturn]] void refuse_name(const std::string& name, const std::vector<std::string>& names,
                              const std::string& file) {
  constexpr std::size_t most_shown = 30;
  if (names.empty())
    refuse(R"({} has no header, and so no column '{}'; give its index, or "header" and "skip_rows")", file,
           name);
  const bool is_ascii = std::ranges::all_of(name, [](unsigned char letter) { return letter < 128; });
  refuse(
      "{} has no column '{}' (it has {:.40}{}){}", file, name,
      fmt::join(std::span(names).first(std::min(names.size(), most_shown)), ", "),
      names.size() > most_shown ? ", ..." : "",
      is_ascii ? runtime::suggestion(name, names) : "; if it is not UTF-8, give the input an \"encoding\"");
}

}  // namespace

std::vector<Column> columns_in(const LoadOptions& options) {
  return options.column ? std::vector{*options.column} : options.columns;
}

std::string folded(std::string_view name) {
  std::string result;
  for (const char letter : trimmed(name)) {
    if (letter != ' ' && letter != '_' && letter != '-' && letter != '#')
      result += std::tolower(letter, std::locale::classic());
  }
  return result;
}

std::string Layout::title(std::size_t column) const {
  return names.empty() || names[column].empty() ? std::to_string(column)
                                                : fmt::format("'{:.40}'", names[column]);
}

std::vector<std::size_t> Layout::find(const LoadOptions& options, const std::string& file) const {
  std::map<std::string, std::vector<std::size_t>> by_name;
  for (const Column& column : columns_in(options)) {
    if (const auto* name = std::get_if<std::string>(&column)) by_name.try_emplace(folded(*name));
  }
  for (std::size_t column = 0; column < names.size() && !by_name.empty(); ++column) {
    if (const auto wanted = by_name.find(folded(names[column])); wanted != by_name.end())
      wanted->second.push_back(column);
  }

  const auto count = static_cast<std::int64_t>(width);
  std::vector<std::size_t> indexes;
  for (const Column& column : columns_in(options)) {
    if (const auto* index = std::get_if<std::int64_t>(&column)) {
      if (*index < -count || *index >= count)
        refuse("{} has {} columns, and so none with the index {}", file, width, *index);
      indexes.push_back(*index < 0 ? *index + count : *index);
      continue;
    }
    const auto& name = std::get<std::string>(column);
    std::vector<std::size_t> found = by_name[folded(name)];
    const auto differs = [&](std::size_t other) { return names[other] != name; };
    if (!std::ranges::all_of(found, differs)) std::erase_if(found, differs);
    if (found.empty()) refuse_name(name, names, file);
    if (found.size() > 1)
      refuse("{} has {} columns named '{}'; give the index of one", file, found.size(), name);
    indexes.push_back(found[0]);
  }
  return indexes;
}

}  // namespace tilecl::detail::table
