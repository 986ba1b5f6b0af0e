#include "host/io/hdf5_support.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <map>

#include "host/core/refuse.hpp"
#include "host/core/types.hpp"

namespace tilecl::detail::hdf5 {
namespace {

constexpr std::size_t half_bias = 15;

std::recursive_mutex& library_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

hid_t little_endian_type(DType dtype) {
  const std::map<DType, hid_t> types{
      {DType::boolean, H5T_STD_I8LE},   {DType::int8, H5T_STD_I8LE},     {DType::int16, H5T_STD_I16LE},
      {DType::int32, H5T_STD_I32LE},    {DType::int64, H5T_STD_I64LE},   {DType::uint8, H5T_STD_U8LE},
      {DType::uint16, H5T_STD_U16LE},   {DType::uint32, H5T_STD_U32LE},  {DType::uint64, H5T_STD_U64LE},
      {DType::float32, H5T_IEEE_F32LE}, {DType::float64, H5T_IEEE_F64LE}};
  return types.at(dtype);
}

std::optional<ItemFormat> number_format(hid_t type) {
  const bool is_big_endian = H5Tget_order(type) == H5T_ORDER_BE;
  if (H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) == 2 && H5Tget_ebias(type) == half_bias)
    return ItemFormat{DType::float16, is_big_endian};
  const Handle turned(H5Tcopy(type));
  H5Tset_order(turned, H5T_ORDER_LE);
  for (const TypeTraits& known : all_types) {
    if ((known.kind != Kind::integer && known.kind != Kind::real) || is_half(known.dtype)) continue;
    if (H5Tequal(turned, little_endian_type(known.dtype)) > 0) return ItemFormat{known.dtype, is_big_endian};
  }
  return std::nullopt;
}

std::optional<ItemFormat> complex_format(hid_t type) {
  if (!is_complex_pair(type)) return std::nullopt;
  const Handle real(H5Tget_member_type(type, 0));
  std::optional<ItemFormat> format = format_of(real);
  if (!format || is_half(format->dtype) || kind_of(format->dtype) != Kind::real ||
      H5Tequal(real, Handle(H5Tget_member_type(type, 1))) <= 0 ||
      H5Tget_member_offset(type, 1) != format->bytes() || H5Tget_size(type) != 2 * format->bytes()) {
    return std::nullopt;
  }
  format->dtype = promote(format->dtype, DType::complex64);
  return format;
}

}  // namespace

Turn::Turn() : lock_(library_mutex()) {
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Turn::~Turn() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

Handle::~Handle() {
  if (id_ < 0) return;
  const Turn turn;
  H5Idec_ref(id_);
}

void refuse_call(const char* action, const std::string& name) {
  struct Cause {
    std::array<char, 300> text{};
    bool is_write = false;
  } cause;
  const auto innermost = [](unsigned depth, const H5E_error2_t* error, void* data) -> herr_t {
    Cause& found = *static_cast<Cause*>(data);
    if (depth == 0 && error->desc != nullptr)
      std::string_view(error->desc).copy(found.text.data(), found.text.size() - 1);
    found.is_write |= error->min_num == H5E_WRITEERROR || error->min_num == H5E_SEEKERROR;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &cause);
  throw Error(cause.is_write ? ErrorKind::machine : ErrorKind::usage,
              fmt::format("cannot {} {} as HDF5: {}", action, name, cause.text.data()));
}

std::string member_name(hid_t type, unsigned member) {
  const std::unique_ptr<char, decltype(&::H5free_memory)> name(H5Tget_member_name(type, member),
                                                               H5free_memory);
  return name ? name.get() : "";
}

bool is_complex_pair(hid_t type) {
  const auto is_named = [&](unsigned member, std::string_view word) {
    const std::string name = member_name(type, member);
    return !name.empty() && boost::istarts_with(word, name, std::locale::classic());
  };
  return H5Tget_class(type) == H5T_COMPOUND && H5Tget_nmembers(type) == 2 && is_named(0, "real") &&
         is_named(1, "imaginary");
}

std::optional<ItemFormat> format_of(hid_t type) {
  switch (H5Tget_class(type)) {
    case H5T_INTEGER:
    case H5T_FLOAT:
      return number_format(type);
    case H5T_COMPOUND:
      return complex_format(type);
    case H5T_ENUM:
      if (H5Tequal(type, type_for(DType::boolean)) > 0) return ItemFormat{DType::boolean};
      return number_format(Handle(H5Tget_super(type)));
    default:
      return std::nullopt;
  }
}

Handle type_for(DType dtype) {
  if (dtype == DType::boolean) {
    Handle type(H5Tenum_create(H5T_STD_I8LE));
    for (const std::int8_t value : {0, 1}) H5Tenum_insert(type, value == 0 ? "FALSE" : "TRUE", &value);
    return type;
  }
  if (dtype == DType::float16) {
    // HDF5 has a name for it only from version 1.14.4 on.
    Handle type(H5Tcopy(H5T_IEEE_F32LE));
    H5Tset_fields(type, /*spos=*/15, /*epos=*/10, /*esize=*/5, /*mpos=*/0, /*msize=*/10);
    H5Tset_size(type, size_of(dtype));
    H5Tset_ebias(type, half_bias);
    return type;
  }
  if (kind_of(dtype) != Kind::complex) return Handle(H5Tcopy(little_endian_type(dtype)));
  Handle type(H5Tcreate(H5T_COMPOUND, size_of(dtype)));
  H5Tinsert(type, "r", 0, little_endian_type(real_part(dtype)));
  H5Tinsert(type, "i", size_of(dtype) / 2, little_endian_type(real_part(dtype)));
  return type;
}

std::vector<std::string> links_in(hid_t file, const std::string& group) {
  std::vector<std::string> names;
  const auto visit = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* data) -> herr_t {
    static_cast<std::vector<std::string>*>(data)->emplace_back(name);
    return 0;
  };
  const Handle object(H5Oopen(file, group.empty() ? "/" : group.c_str(), H5P_DEFAULT));
  if (H5Iget_type(object) == H5I_GROUP &&
      H5Literate(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, visit, &names) < 0)
    refuse_call("list", group);
  return names;
}

std::vector<std::string> leaves_in(hid_t file, std::size_t most) {
  struct Search {
    std::size_t most;
    std::vector<std::string> paths{};
  } search{most};
  const auto visit = [](hid_t root, const char* path, const H5L_info_t* link, void* data) -> herr_t {
    Search& found = *static_cast<Search*>(data);
    if (link->type != H5L_TYPE_HARD || H5Iget_type(Handle(H5Oopen(root, path, H5P_DEFAULT))) != H5I_GROUP)
      found.paths.emplace_back(path);
    return found.paths.size() < found.most ? 0 : 1;
  };
  if (H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, visit, &search) < 0) refuse_call("list", "the file");
  return search.paths;
}

}  // namespace tilecl::detail::hdf5
