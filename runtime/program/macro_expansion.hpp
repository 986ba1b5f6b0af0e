#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/program/source_lines.hpp"

namespace tilecl::runtime {

/// Whether the line starts a branch of a condition.
bool starts_branch(const SourceLine& line);

/// The tokens of a program's code, with its own macros expanded. Conditions are not evaluated: `is_taken`
/// gets each branch's number, counted from 0, and says whether the compiler sees its lines.
std::vector<std::string> expanded_tokens(const std::vector<SourceLine>& lines,
                                         const std::function<bool(std::size_t)>& is_taken);

}  // namespace tilecl::runtime
