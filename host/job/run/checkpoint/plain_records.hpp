#pragma once

#include "host/codegen/expression.hpp"
#include "host/job/run/json.hpp"

// The JSON for the small parts of a checkpoint. Each keeps every bit.
namespace tilecl::detail {

/// Text that is not UTF-8 becomes {"hex": its bytes}.
Json text_record(std::string_view text);
std::string text_from(const Json& record);

/// [its type, its bytes in hexadecimal]
Json scalar_record(const Scalar& scalar);
Scalar scalar_from(const Json& record);

/// Integers and truth values stand for themselves, and the others are scalars.
Json number_record(const Number& number);
Number number_from(const Json& record);

/// [offset, strides, [extent, stride] of each tap]
Json layout_record(const Layout& layout);
Layout layout_from(const Json& record);

Json extension_record(const Extension& extension);
Extension extension_from(const Json& record);

inline DType type_from(const Json& record) { return dtype_named(record.get<std::string>()); }

/// The list of what `convert` gives for each item.
template <class Items, class Convert>
Json list_record(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

}  // namespace tilecl::detail
