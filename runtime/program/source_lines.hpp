#pragma once

#include <string>
#include <string_view>
#include <vector>

// As much of OpenCL C's lexical rules as it takes to follow a user's directives and top-level names.
namespace tilecl::runtime {

/// A line as the preprocessor sees it. Its comments are blanked, so lines and columns stay where they were.
struct SourceLine {
  std::string text;  ///< With its continuations, but without the last line break.
  int next_number = 0;
  std::string directive{};  ///< The word after #, if there is one.
  std::string operand{};    ///< What follows that word.
};

std::vector<SourceLine> source_lines(std::string_view source);

/// Names, numbers, quoted literals, and single characters of everything else.
std::vector<std::string_view> source_tokens(std::string_view text);
bool is_identifier(std::string_view text);

}  // namespace tilecl::runtime
