#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace tilecl::runtime {

/// What a program declares at its top level, and as static within its functions.
struct Declarations {
  /// Those that it may change. A function's own is named as in "calls in f".
  std::set<std::string> variables;
  std::map<std::string, std::set<std::string>> mentions;  ///< The words in each top-level name's definition.
};

/// The tokens are those of source_tokens(), with the macros expanded.
Declarations declarations_in(const std::vector<std::string>& tokens);

}  // namespace tilecl::runtime
