#pragma once

#include <string>
#include <string_view>
#include <tilecl/value.hpp>
#include <vector>

namespace tilecl::detail {

struct Token {
  enum class Kind { literal, name, symbol, end };

  Kind kind = Kind::end;
  std::string_view text{};  ///< Keywords such as `and` are symbols.
  std::size_t column = 0;   ///< From 1.
  Value literal{};
};

/// The tokens of Python text, ending with one of the kind `end`.
std::vector<Token> tokenise(std::string_view text);

/// True if the text can name a variable.
bool is_name(std::string_view text);

}  // namespace tilecl::detail
