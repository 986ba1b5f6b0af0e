#pragma once

#include <memory>
#include <tilecl/value.hpp>

namespace tilecl::detail {

/// What the codes in a value stand for.
struct Category {
  struct Dictionary {
    std::string name;
    std::vector<std::string> labels;  ///< In byte order.
  };
  enum class Form {
    labels,  ///< Every item is a code.
    ragged,  ///< Of rows (line index, field), only the fields are.
    cast,    ///< They were cast to plain numbers, which are still no match for those of another dictionary.
  };

  /// Null for any value but an array of codes.
  static const Category* of(const Value& value);
  Value on(Array codes) const;

  std::shared_ptr<const Dictionary> dictionary;
  Form form = Form::labels;
};

}  // namespace tilecl::detail
