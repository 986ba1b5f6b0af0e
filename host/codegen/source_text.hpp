#pragma once

#include <fmt/format.h>

#include <string>

namespace tilecl::detail {

/// Generated source, written a line at a time.
class Text {
 public:
  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    text_ += fmt::format(format, std::forward<Values>(values)...) + '\n';
  }
  std::string take() { return std::move(text_); }

 private:
  std::string text_;
};

}  // namespace tilecl::detail
