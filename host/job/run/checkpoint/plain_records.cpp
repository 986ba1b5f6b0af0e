#include "host/job/run/checkpoint/plain_records.hpp"

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <cstring>

namespace tilecl::detail {

Json text_record(std::string_view text) {
  Json record = text;
  const auto written = [&](Json::error_handler_t handler) {
    return record.dump(-1, ' ', false, handler).size();
  };
  // Only a byte that is no UTF-8 makes the two differ.
  if (written(Json::error_handler_t::ignore) == written(Json::error_handler_t::replace)) return record;
  return {{"hex", boost::algorithm::hex_lower(std::string(text))}};
}

std::string text_from(const Json& record) {
  return record.is_object() ? boost::algorithm::unhex(record.at("hex").get<std::string>())
                            : record.get<std::string>();
}

Json scalar_record(const Scalar& scalar) {
  const std::string bytes(reinterpret_cast<const char*>(scalar.bytes.data()), size_of(scalar.dtype));
  return Json::array({name_of(scalar.dtype), boost::algorithm::hex_lower(bytes)});
}

Scalar scalar_from(const Json& record) {
  Scalar scalar{type_from(record.at(0))};
  const std::string bytes = boost::algorithm::unhex(record.at(1).get<std::string>());
  std::memcpy(scalar.bytes.data(), bytes.data(), std::min(bytes.size(), scalar.bytes.size()));
  return scalar;
}

Json number_record(const Number& number) {
  return std::visit(
      []<class T>(const T& value) -> Json {
        if constexpr (std::is_integral_v<T>) {
          return value;
        } else {
          Scalar scalar{dtype_of<T>()};
          std::memcpy(scalar.bytes.data(), &value, sizeof value);
          return scalar_record(scalar);
        }
      },
      number.value());
}

Number number_from(const Json& record) {
  return record.is_array() ? number_of(scalar_from(record)) : *constant_in(record).number();
}

Json layout_record(const Layout& layout) {
  return Json::array({layout.offset, layout.strides, list_record(layout.taps, [](const Axis& tap) {
                        return Json::array({tap.extent, tap.stride});
                      })});
}

Layout layout_from(const Json& record) {
  Layout layout{record.at(0), record.at(1).get<Shape>()};
  for (const Json& tap : record.at(2)) layout.taps.push_back({tap.at(0), tap.at(1)});
  return layout;
}

Json extension_record(const Extension& extension) {
  const auto axis_record = [](const ExtendedAxis& axis) {
    return Json::array({axis.size, axis.before, axis.extent, axis.stride});
  };
  return {{"border", static_cast<int>(extension.border)},
          {"axes", list_record(extension.axes, axis_record)},
          {"fill", scalar_record(extension.fill)},
          {"origin", extension.origin}};
}

Extension extension_from(const Json& record) {
  Extension extension{static_cast<Border>(record.at("border").get<int>()),
                      {},
                      scalar_from(record.at("fill")),
                      record.at("origin")};
  for (const Json& axis : record.at("axes"))
    extension.axes.push_back({axis.at(0), axis.at(1), axis.at(2), axis.at(3)});
  return extension;
}

}  // namespace tilecl::detail
