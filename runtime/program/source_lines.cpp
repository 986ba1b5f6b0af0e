#include "runtime/program/source_lines.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

namespace tilecl::runtime {
namespace {

constexpr std::string_view blanks = " \t\f\v\n\\";
constexpr std::string_view word_characters =
    "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// The length of the name, number, literal or single character with which the text starts.
std::size_t token_length(std::string_view text) {
  if (text[0] != '"' && text[0] != '\'')
    return std::clamp<std::size_t>(text.find_first_not_of(word_characters), 1, text.size());
  for (std::size_t at = 1; at < text.size() && text[at] != '\n'; at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == text[0]) return at + 1;
  }
  return 1;
}

/// 0 if the text starts with none. An unclosed comment is left for the compiler to report.
std::size_t comment_length(std::string_view text) {
  if (text.starts_with("/*")) {
    const std::size_t end = text.find("*/", 2);
    return end == std::string_view::npos ? 0 : end + 2;
  }
  if (!text.starts_with("//")) return 0;
  std::size_t end = 2;
  while (end < text.size() && (text[end] != '\n' || text[end - 1] == '\\')) ++end;
  return end;
}

bool is_directive(std::string_view line) {
  const std::size_t start = line.find_first_not_of(blanks);
  return start != std::string_view::npos && line[start] == '#';
}

/// A directive goes on after a comment of several lines, so there the breaks become continuations.
std::string without_comments(std::string_view source) {
  std::string result;
  std::size_t line_start = 0;
  while (!source.empty()) {
    const std::size_t comment = comment_length(source);
    const std::string_view piece = source.substr(0, comment > 0 ? comment : token_length(source));
    if (piece == "\n" && !result.ends_with('\\')) line_start = result.size();
    const bool continues = comment > 0 && is_directive(std::string_view(result).substr(line_start));
    for (const char character : piece) {
      if (character == '\n' && continues) result += '\\';
      result += comment > 0 && character != '\n' ? ' ' : character;
    }
    source.remove_prefix(piece.size());
  }
  return result;
}

SourceLine classified(SourceLine line) {
  if (!is_directive(line.text)) return line;
  const std::vector<std::string_view> tokens = source_tokens(line.text);
  if (tokens.size() > 1) line.directive = tokens[1];
  if (tokens.size() > 2) line.operand.assign(tokens[2].data(), tokens.back().data() + tokens.back().size());
  return line;
}

}  // namespace

std::vector<SourceLine> source_lines(std::string_view source) {
  std::string text(source);
  boost::replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  // A backslash at the very end must not swallow what follows the file.
  text = without_comments(text) + "\n\n";

  std::vector<SourceLine> lines;
  std::size_t start = 0;
  int number = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\n') continue;
    ++number;
    if (at > 0 && text[at - 1] == '\\') continue;
    lines.push_back(classified({text.substr(start, at - start), number}));
    start = at + 1;
  }
  return lines;
}

std::vector<std::string_view> source_tokens(std::string_view text) {
  std::vector<std::string_view> tokens;
  for (std::size_t at = text.find_first_not_of(blanks); at != std::string_view::npos;
       at = text.find_first_not_of(blanks, at + tokens.back().size())) {
    tokens.push_back(text.substr(at, token_length(text.substr(at))));
  }
  return tokens;
}

bool is_identifier(std::string_view text) {
  return !text.empty() && text[0] > '9' && text.find_first_not_of(word_characters) == std::string_view::npos;
}

}  // namespace tilecl::runtime
