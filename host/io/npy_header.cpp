#include "host/io/npy_header.hpp"

#include <algorithm>
#include <charconv>
#include <set>
#include <utility>

#include "host/core/refuse.hpp"
#include "host/core/shape.hpp"
#include "host/core/types.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// NumPy's code for a type, such as "f4".
std::string type_code(DType dtype) {
  // NumPy saves the arrays of ml_dtypes as items without a type.
  if (dtype == DType::bfloat16) return "V2";
  constexpr std::string_view by_kind = "bifc";
  return fmt::format("{}{}", is_unsigned(dtype) ? 'u' : by_kind[static_cast<int>(kind_of(dtype))],
                     size_of(dtype));
}

/// The items of an array, or one of their fields.
struct StoredType {
  std::string name{};
  std::string_view word{};  ///< Such as "<f4".
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  Shape shape{};
};

struct StoredArray {
  Shape shape;
  bool fortran_order = false;
  StoredType item;  ///< Without a word if it is structured.
  std::vector<StoredType> fields;
};

std::string_view code_in(std::string_view word) {
  return word.substr(word.find_first_of("<>|=") == 0 ? 1 : 0);
}

[[noreturn]] void refuse_type(const std::string& name, std::string_view word) {
  const std::string_view code = code_in(word);
  const std::string_view kind = code.starts_with('O')                            ? "Python objects"
                                : code.starts_with('U') || code.starts_with('S') ? "text"
                                : code.starts_with('M') || code.starts_with('m') ? "dates or times"
                                                                                 : "items";
  refuse("{} holds {} of type '{}', which tilecl does not have; convert them with astype before saving", name,
         kind, word.substr(0, 20));
}

class HeaderParser {
 public:
  HeaderParser(std::string_view text, const std::string& name) : rest_(text), name_(name) {}

  StoredArray parse() {
    StoredArray header;
    std::set<std::string_view> seen;
    expect("{");
    while (!take("}")) {
      const std::string_view key = quoted();
      expect(":");
      if (key == "descr") {
        header.item = stored_type({}, header.fields, 0);
      } else if (key == "fortran_order") {
        header.fortran_order = take("True");
        if (!header.fortran_order) expect("False");
      } else if (key == "shape") {
        header.shape = shape();
      } else {
        damaged("descr, fortran_order or shape");
      }
      seen.insert(key);
      take(",");
    }
    if (seen.size() < 3) damaged("descr, fortran_order and shape");
    return header;
  }

 private:
  [[noreturn]] void damaged(std::string_view expected) const {
    refuse("{} has a damaged .npy header: expected {}; save the file again", name_, expected);
  }

  bool take(std::string_view word) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!take(word)) damaged(word);
  }

  std::string_view quoted() {
    take("u");  // Python 2
    const char quote = take("'") ? '\'' : take("\"") ? '"' : '\0';
    const std::size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) damaged("a quoted word");
    const std::string_view word = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return word;
  }

  /// Completes a type that has its name and offset, and appends its fields. Nested ones are named as "a.b".
  StoredType stored_type(StoredType type, std::vector<StoredType>& fields, int depth) {
    constexpr int deepest = 16;
    constexpr std::size_t longest_name = 1024;
    if (!take("[")) {
      type.word = quoted();
      type.bytes = bytes_of(type.word);
      return type;
    }
    if (depth == deepest || type.name.size() > longest_name) damaged("fields that nest less deeply");
    for (; !take("]"); take(",")) {
      expect("(");
      const std::string name = (depth > 0 ? type.name + '.' : "") + field_name();
      expect(",");
      const std::size_t earlier = fields.size();
      StoredType field = stored_type({name, {}, type.offset + type.bytes}, fields, depth + 1);
      if (take(",")) field.shape = shape();
      expect(")");
      // The fields of a field that is an array do not lie at one step from each other.
      if (!field.shape.empty()) fields.resize(earlier);
      const std::uint64_t count = count_items(field.shape);
      if (field.bytes > 0 && count > (largest_record - type.bytes) / field.bytes)
        refuse("{}: an item passes the limit of 1 GiB", name_);
      field.bytes *= count;
      type.bytes += field.bytes;
      const bool is_padding = name.empty() || name.ends_with('.');
      if (!is_padding && !field.word.empty()) fields.push_back(std::move(field));
    }
    return type;
  }

  /// It may be paired with a title.
  std::string field_name() {
    if (!take("(")) return std::string(quoted());
    quoted();
    expect(",");
    const std::string_view name = quoted();
    expect(")");
    return std::string(name);
  }

  std::uint64_t bytes_of(std::string_view word) const {
    const std::string_view code = code_in(word);
    std::uint32_t count = 0;
    if (code.empty() || code.starts_with('O') ||
        std::from_chars(code.data() + 1, code.data() + code.size(), count).ec != std::errc{})
      refuse_type(name_, word);
    return std::uint64_t{count} * (code.starts_with('U') ? sizeof(char32_t) : 1);
  }

  Shape shape() {
    Shape extents;
    expect("(");
    while (!take(")")) {
      std::int64_t extent = 0;
      const auto parsed = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (parsed.ec != std::errc{}) damaged("an extent");
      rest_.remove_prefix(parsed.ptr - rest_.data());
      extents.push_back(extent);
      take("L");  // Python 2
      if (take(",")) continue;
      expect(")");
      break;
    }
    check_shape(name_, extents);
    return extents;
  }

  std::string_view rest_;
  const std::string& name_;
};

void take_numbers(NpyHeader& header, std::string_view word, bool is_field) {
  Items& items = header.items;
  const std::string_view code = code_in(word);
  items.format.is_big_endian = word.starts_with('>');
  for (const TypeTraits& type : all_types) {
    items.format.dtype = type.dtype;
    if (code == type_code(type.dtype) && !(is_field && type.dtype == DType::bfloat16)) return;
  }
  const bool is_complex = code == fmt::format("c{}", 2 * sizeof(long double));
  if (items.format.is_big_endian || (!is_complex && code != fmt::format("f{}", sizeof(long double))))
    refuse_type(items.name, word);
  items.format.dtype = is_complex ? DType::complex128 : DType::float64;
  items.notice = long_double_notice(items.name);
  header.has_long_doubles = true;
}

void append_axes(Items& items, const Shape& axes) {
  if (axes.empty()) return;
  if (items.fortran_order && items.shape.size() > 1)
    refuse("{} lies in Fortran's order; save it after numpy.ascontiguousarray", items.name);
  items.fortran_order = false;
  items.shape.insert(items.shape.end(), axes.begin(), axes.end());
  check_shape(items.name, items.shape);
}

void choose_items(NpyHeader& header, const StoredArray& stored, const LoadOptions& options) {
  Items& items = header.items;
  if (options.records) {
    items.format = {DType::uint8};
    append_axes(items, {static_cast<std::int64_t>(stored.item.bytes)});
    if (std::ranges::any_of(stored.fields,
                            [](const StoredType& field) { return field.word.starts_with('>'); }))
      items.notice = big_endian_notice(items.name);
    return;
  }
  if (!stored.item.word.empty()) {
    check_wants_no_fields(items.name, options);
    return take_numbers(header, stored.item.word, false);
  }
  const auto field = std::ranges::find(stored.fields, options.field, &StoredType::name);
  if (field == stored.fields.end()) {
    std::vector<std::string> names(stored.fields.size());
    std::ranges::transform(stored.fields, names.begin(), &StoredType::name);
    refuse_field(items.name, options.field, names);
  }
  items.name = fmt::format("the field '{}' of {}", field->name, items.name);
  take_numbers(header, field->word, true);
  append_axes(items, field->shape);
  header.field = {stored.item.bytes, field->offset, field->bytes};
}

}  // namespace

Items NpyHeader::over(std::shared_ptr<const runtime::Store> stored) const {
  Items result = items;
  result.bytes = field ? field->of(std::move(stored)) : std::move(stored);
  if (has_long_doubles) result.bytes = as_doubles(result.bytes);
  return result;
}

NpyHeader read_npy_header(const std::string& name, std::uint64_t size, const runtime::Fill& read,
                          const LoadOptions& options) {
  constexpr std::string_view magic = "\x93NUMPY";
  constexpr std::uint32_t longest_header = 1 << 20;
  std::uint64_t at = 0;
  const auto next = [&](std::size_t count) {
    if (count > size - at) refuse("{} is truncated: it ends within its header; copy or save it again", name);
    std::string text(count, '\0');
    read(std::exchange(at, at + count), std::as_writable_bytes(std::span(text)));
    return text;
  };

  const std::string start = next(std::min<std::uint64_t>(size, magic.size()));
  if (!magic.starts_with(start)) {
    refuse("{} is not a .npy file{}; write it with numpy.save", name,
           start.starts_with("PK") ? " but a zip archive, as numpy.savez writes" : "");
  }
  const int major = static_cast<unsigned char>(next(2)[0]);
  if (major < 1 || major > 3)
    refuse("{} is a .npy file of version {}; versions 1 to 3 can be read", name, major);
  std::uint32_t length = 0;
  next(major == 1 ? 2 : 4).copy(reinterpret_cast<char*>(&length), sizeof length);
  if (length > longest_header) refuse("{}: a header of {} bytes passes the limit of 1 MiB", name, length);

  const std::string text = next(length);
  const StoredArray stored = HeaderParser(text, name).parse();
  NpyHeader header{{name, {}, stored.shape, stored.fortran_order}, at};
  choose_items(header, stored, options);
  if (__builtin_mul_overflow(count_items(stored.shape), stored.item.bytes, &header.stored_bytes))
    header.stored_bytes = UINT64_MAX;
  header.items.check_room(size - at, header.stored_bytes);
  return header;
}

std::string npy_prefix(DType dtype, const Shape& shape) {
  return npy_prefix((size_of(dtype) == 1 ? '|' : '<') + type_code(dtype), shape);
}

std::string npy_prefix(std::string_view type, const Shape& shape) {
  constexpr std::size_t fixed_bytes = 10;
  std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}", type, shape_text(shape));
  header.resize(round_up(fixed_bytes + header.size() + 1, 64) - fixed_bytes, ' ');
  header.back() = '\n';
  return std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(header.size() % 256) +
         static_cast<char>(header.size() / 256) + header;
}

}  // namespace tilecl::detail
