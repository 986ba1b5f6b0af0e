#include "host/io/netcdf.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <cstring>

#include "host/core/convert.hpp"
#include "host/io/conversion_watch.hpp"

namespace tilecl::detail::hdf5 {
namespace {

/// A dataset's attribute, which may be missing.
class Attribute {
 public:
  Attribute(hid_t dataset, const char* key, const std::string& name)
      : key_(key),
        name_(name),
        handle_(H5Aexists(dataset, key) > 0 ? H5Aopen(dataset, key, H5P_DEFAULT) : H5I_INVALID_HID),
        type_(handle_ >= 0 ? H5Aget_type(handle_) : H5I_INVALID_HID),
        count_(handle_ >= 0 ? H5Sget_simple_extent_npoints(Handle(H5Aget_space(handle_))) : 0) {}

  bool exists() const { return handle_ >= 0; }
  bool is_single_precision() const {
    return H5Tget_class(type_) == H5T_FLOAT && H5Tget_size(type_) <= sizeof(float);
  }

  /// A long double holds every integer of 64 bits.
  std::vector<long double> numbers(std::int64_t most) const {
    if (!exists()) return {};
    if (count_ < 0 || count_ > most) refuse_value();
    std::vector<long double> values(count_);
    if (count_ > 0 && H5Aread(handle_, H5T_NATIVE_LDOUBLE, values.data()) < 0) refuse_value();
    return values;
  }

  double number_or(double fallback) const {
    const std::vector<long double> values = numbers(1);
    return values.empty() ? fallback : static_cast<double>(values[0]);
  }

  bool truth() const {
    constexpr std::size_t longest_word = 256;
    if (H5Tget_class(type_) != H5T_STRING) return number_or(0) != 0;
    if (count_ != 1 || H5Tget_size(type_) >= longest_word) refuse_value();
    std::array<char, longest_word> fixed{};
    char* variable = nullptr;
    if (H5Aread(handle_, type_,
                H5Tis_variable_str(type_) > 0 ? static_cast<void*>(&variable) : fixed.data()) < 0)
      refuse_value();
    const std::unique_ptr<char, decltype(&::H5free_memory)> owner(variable, H5free_memory);
    return boost::istarts_with(variable != nullptr ? variable : fixed.data(), "true", std::locale::classic());
  }

 private:
  [[noreturn]] void refuse_value() const {
    refuse(R"({} has a {} that cannot be applied; "unpack": false reads the items as they are stored)", name_,
           key_);
  }

  const char* key_;
  const std::string& name_;
  Handle handle_;
  Handle type_;
  std::int64_t count_;
};

struct Packing {
  double scale = 1;
  double offset = 0;
  std::vector<long double> fills{};
};

/// The fills as items of that type. One of the other signedness stands for its bits if `may_wrap`.
template <class T>
std::vector<T> fills_as(const std::vector<long double>& fills, bool may_wrap) {
  std::vector<T> items;
  for (long double fill : fills) {
    if constexpr (std::is_integral_v<T>) {
      const long double span = std::ldexp(1.0L, 8 * sizeof(T));
      if (may_wrap && std::is_unsigned_v<T> && fill < 0 && fill >= -span / 2) fill += span;
      if (may_wrap && std::is_signed_v<T> && fill >= span / 2 && fill < span) fill -= span;
      if (fill != std::trunc(fill) || fill < std::numeric_limits<T>::min() ||
          fill > std::numeric_limits<T>::max())
        continue;
    }
    items.push_back(static_cast<T>(fill));
  }
  return items;
}

template <class T>
class Unpacked : public runtime::Store {
 public:
  Unpacked(Items stored, const Packing& packing, bool has_other_sign, DType dtype, Engine& engine)
      : stored_(std::move(stored)),
        packing_(packing),
        fills_(fills_as<T>(packing.fills, has_other_sign)),
        watch_(engine, dtype) {}

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    const std::size_t item_bytes = size_of(watch_.dtype());
    std::vector<T> items(bytes.size() / item_bytes);
    stored_.bytes->read(at / item_bytes * sizeof(T), std::as_writable_bytes(std::span(items)));
    stored_.format.to_host_order(std::as_writable_bytes(std::span(items)));
    std::vector<double> values(items.size());
    for (std::size_t place = 0; place < items.size(); ++place) {
      const bool is_fill = std::ranges::find(fills_, items[place]) != fills_.end();
      if (is_fill) items[place] = 0;
      const double scaled = static_cast<double>(items[place]) * packing_.scale;
      values[place] = is_fill ? NAN : packing_.offset != 0 ? scaled + packing_.offset : scaled;
    }
    if (std::is_integral_v<T>)
      watch_.check(stored_.name, std::as_bytes(std::span(items)), stored_.format.dtype);
    convert(reinterpret_cast<const std::byte*>(values.data()), DType::float64, bytes.data(), watch_.dtype(),
            values.size());
  }

 private:
  Items stored_;
  Packing packing_;
  std::vector<T> fills_;
  mutable ConversionWatch watch_;
};

DType with_signedness(DType dtype, bool as_unsigned) {
  return std::ranges::find_if(all_types,
                              [&](const TypeTraits& type) {
                                return type.kind == Kind::integer && size_of(type.dtype) == size_of(dtype) &&
                                       is_unsigned(type.dtype) == as_unsigned;
                              })
      ->dtype;
}

}  // namespace

std::vector<std::string> packing_of(hid_t object) {
  std::vector<std::string> found;
  for (const char* name : {"scale_factor", "add_offset", "_FillValue", "missing_value", "_Unsigned"}) {
    if (H5Aexists(object, name) <= 0) continue;
    const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
    double value = 0;
    const bool is_number = H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == 1 &&
                           H5Aread(attribute, H5T_NATIVE_DOUBLE, &value) >= 0;
    // A fill of NaN needs no applying.
    if (is_number && std::isnan(value)) continue;
    found.push_back(is_number ? fmt::format("{} = {}", name, value) : name);
  }
  return found;
}

Items unpacked(hid_t dataset, Items items, const Loading& loading) {
  constexpr std::int64_t most_fills = 100;
  const DType own = items.format.dtype;
  const Attribute sign(dataset, "_Unsigned", items.name);
  if (sign.exists() && kind_of(own) == Kind::integer) items.format.dtype = with_signedness(own, sign.truth());
  const Attribute scale(dataset, "scale_factor", items.name);
  const Attribute offset(dataset, "add_offset", items.name);
  Packing packing{scale.number_or(1), offset.number_or(0)};
  for (const char* key : {"_FillValue", "missing_value"})
    std::ranges::copy(Attribute(dataset, key, items.name).numbers(most_fills),
                      std::back_inserter(packing.fills));
  // NetCDF leaves this where nothing was written. Its default for integers may also be data, and so stays.
  constexpr long double default_fill = 0x1.ep122L;
  if ((own == DType::float32 || own == DType::float64) && H5Aexists(dataset, "_FillValue") <= 0)
    packing.fills.push_back(default_fill);
  std::erase_if(packing.fills, [](long double fill) { return std::isnan(fill); });
  if (!scale.exists() && !offset.exists() && packing.fills.empty()) return items;

  const auto is_single = [](const Attribute& factor) {
    return !factor.exists() || factor.is_single_precision();
  };
  DType dtype = promote(own, is_single(scale) && is_single(offset) ? DType::float32 : DType::float64);
  if (!loading.options.dtype && own != DType::float64) dtype = loading.engine.precision().by_default(dtype);
  const auto refuse_type = [&] {
    refuse(R"({} holds {}, which cannot be unpacked; give the input "unpack": false)", items.name,
           name_of(own));
  };
  if (is_half(own)) refuse_type();
  with_type(items.format.dtype, [&]<class T>(T /*zero*/) {
    if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
      items.bytes =
          std::make_shared<Unpacked<T>>(items, packing, items.format.dtype != own, dtype, loading.engine);
    } else {
      refuse_type();
    }
  });
  items.format = {dtype};
  return items;
}

}  // namespace tilecl::detail::hdf5
