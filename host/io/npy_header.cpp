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

class HeaderParser {
 public:
  HeaderParser(std::string_view text, const std::string& name) : rest_(text), name_(name) {}

  Items parse() {
    Items header{name_};
    std::set<std::string_view> seen;
    expect("{");
    while (!take("}")) {
      const std::string_view key = quoted();
      expect(":");
      if (key == "descr") {
        header.format = item_format();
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

  ItemFormat item_format() {
    if (take("[")) refuse("{} holds a structured array; save each field as an array of its own", name_);
    const std::string_view description = quoted();
    const std::string_view code = description.substr(description.find_first_of("<>|=") == 0 ? 1 : 0);
    const bool is_big_endian = description.starts_with('>');
    for (const TypeTraits& type : all_types) {
      if (code == type_code(type.dtype)) return {type.dtype, is_big_endian};
    }
    const std::string_view kind = code.starts_with('O')                            ? "Python objects"
                                  : code.starts_with('U') || code.starts_with('S') ? "text"
                                  : code.starts_with('M') || code.starts_with('m') ? "dates or times"
                                                                                   : "items";
    refuse("{} holds {} of type '{}', which tilecl does not have; convert them with astype before saving",
           name_, kind, description.substr(0, 20));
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

}  // namespace

NpyHeader read_npy_header(const std::string& name, std::uint64_t size, const runtime::Fill& read) {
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

  const Items items = HeaderParser(next(length), name).parse();
  items.check_room(size - at);
  return {items, at};
}

std::string npy_prefix(DType dtype, const Shape& shape) {
  constexpr std::size_t fixed_bytes = 10;
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                                   size_of(dtype) == 1 ? '|' : '<', type_code(dtype), shape_text(shape));
  header.resize(round_up(fixed_bytes + header.size() + 1, 64) - fixed_bytes, ' ');
  header.back() = '\n';
  return std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(header.size() % 256) +
         static_cast<char>(header.size() / 256) + header;
}

}  // namespace tilecl::detail
