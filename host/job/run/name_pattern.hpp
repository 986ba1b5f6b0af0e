#pragma once

#include <functional>
#include <string>
#include <tilecl/value.hpp>
#include <vector>

namespace tilecl::detail {

/// A path or a key in which `{name}` and `{name:04}` stand for values, and `{{` and `}}` for braces.
class NamePattern {
 public:
  explicit NamePattern(std::string_view text);

  std::vector<std::string> names() const;
  /// Each value has to be a number, an array without axes, or a string.
  std::string filled(const std::function<Value(const std::string&)>& value_of) const;

 private:
  struct Field {
    std::string before;
    std::string name;
    std::size_t width = 0;
  };

  std::vector<Field> fields_;
  std::string rest_;
};

}  // namespace tilecl::detail
