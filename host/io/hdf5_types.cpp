#include "host/io/hdf5_types.hpp"

#include "host/core/refuse.hpp"
#include "host/io/records.hpp"

namespace tilecl::detail::hdf5 {
namespace {

std::shared_ptr<const Handle> shared_handle(hid_t id) { return std::make_shared<const Handle>(id); }

/// Whether the type or any within it passes the test.
template <class Test>
bool has_part(hid_t type, Test test) {
  if (test(type)) return true;
  if (H5Tget_class(type) == H5T_ARRAY) return has_part(Handle(H5Tget_super(type)), test);
  for (int member = 0; H5Tget_class(type) == H5T_COMPOUND && member < H5Tget_nmembers(type); ++member) {
    if (has_part(Handle(H5Tget_member_type(type, member)), test)) return true;
  }
  return false;
}

bool is_long_double(hid_t type) {
  return H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) > sizeof(double);
}

std::optional<Element> numbers_in(hid_t type, const std::string& name) {
  if (const std::optional<ItemFormat> format = format_of(type))
    return Element{shared_handle(H5Tcopy(type)), *format};
  if (is_long_double(type))
    return Element{shared_handle(H5Tcopy(H5T_IEEE_F64LE)), {DType::float64}, {}, long_double_notice(name)};
  if (is_complex_pair(type) && is_long_double(Handle(H5Tget_member_type(type, 0))) &&
      is_long_double(Handle(H5Tget_member_type(type, 1)))) {
    const auto pair = shared_handle(H5Tcreate(H5T_COMPOUND, 2 * sizeof(double)));
    for (const unsigned part : {0U, 1U})
      H5Tinsert(*pair, member_name(type, part).c_str(), part * sizeof(double), H5T_IEEE_F64LE);
    return Element{pair, {DType::complex128}, {}, long_double_notice(name)};
  }
  if (H5Tget_class(type) != H5T_ARRAY) return std::nullopt;
  std::vector<hsize_t> extents(std::max(H5Tget_array_ndims(type), 0));
  std::optional<Element> element = numbers_in(Handle(H5Tget_super(type)), name);
  if (!element || H5Tget_array_dims2(type, extents.data()) < 0) return std::nullopt;
  element->type = shared_handle(H5Tarray_create2(*element->type, extents.size(), extents.data()));
  element->shape.insert(element->shape.begin(), extents.begin(), extents.end());
  return element;
}

/// Looks among the members, whose names follow `prefix`, and appends those of the others. The library picks
/// a field by its name, for a compound type that has no other.
std::optional<Element> field_in(hid_t type, const std::string& prefix, const std::string& wanted,
                                const std::string& name, std::vector<std::string>& others) {
  for (int member = 0; member < H5Tget_nmembers(type); ++member) {
    const std::string own_name = member_name(type, member);
    const std::string path = prefix + own_name;
    const Handle member_type(H5Tget_member_type(type, member));
    std::optional<Element> element = numbers_in(member_type, name);
    if (path == wanted && !element && H5Tget_class(member_type) != H5T_COMPOUND)
      refuse("the field '{}' of {} holds text or another type that tilecl does not have", wanted, name);
    if (path != wanted || !element) {
      element = H5Tget_class(member_type) == H5T_COMPOUND
                    ? field_in(member_type, path + '.', wanted, name, others)
                    : (others.push_back(path), std::nullopt);
    }
    if (!element) continue;
    const auto alone = shared_handle(H5Tcreate(H5T_COMPOUND, H5Tget_size(*element->type)));
    if (H5Tinsert(*alone, own_name.c_str(), 0, *element->type) < 0) refuse_call("read", name);
    element->type = alone;
    return element;
  }
  return std::nullopt;
}

Element records_in(hid_t type, const std::string& name) {
  const auto points_elsewhere = [](hid_t part) {
    return H5Tget_class(part) == H5T_VLEN || H5Tget_class(part) == H5T_REFERENCE ||
           H5Tis_variable_str(part) > 0;
  };
  if (has_part(type, points_elsewhere))
    refuse(R"({} has fields of variable length, and so no "records" of bytes; choose a "field")", name);
  const bool has_big_endian = has_part(type, [](hid_t part) { return H5Tget_order(part) == H5T_ORDER_BE; });
  return {shared_handle(H5Tcopy(type)),
          {DType::uint8},
          {static_cast<std::int64_t>(H5Tget_size(type))},
          has_big_endian ? big_endian_notice(name) : ""};
}

}  // namespace

Element element_of(hid_t type, const LoadOptions& options, const std::string& name) {
  if (H5Tget_size(type) > largest_record) refuse("{}: an item passes the limit of 1 GiB", name);
  if (options.records) return records_in(type, name);
  const bool is_compound = H5Tget_class(type) == H5T_COMPOUND;
  if (!is_compound) check_wants_no_fields(name, options);
  if (const auto element = options.field.empty() ? numbers_in(type, name) : std::nullopt) return *element;
  if (!is_compound) refuse("{} holds text or another type that tilecl does not have", name);
  std::vector<std::string> fields;
  if (const std::optional<Element> element = field_in(type, "", options.field, name, fields)) return *element;
  refuse_field(name, options.field, fields);
}

}  // namespace tilecl::detail::hdf5
