#include "runtime/base/launch_log.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace tilecl::runtime {

void LaunchLog::add(std::string_view name) {
  constexpr std::size_t most_names = 8;
  // A loop's launches are all known after its first pass, and then cost only this search.
  if (std::ranges::find(names_, name) != names_.end()) return;
  if (names_.size() == most_names) names_.pop_back();
  names_.emplace(names_.begin(), name);
  *fmt::format_to_n(text_.data(), text_.size() - 1, "{}", fmt::join(names_, ", ")).out = '\0';
}

void LaunchLog::clear() {
  names_.clear();
  text_[0] = '\0';
}

}  // namespace tilecl::runtime
