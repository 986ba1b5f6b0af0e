#include "host/io/npy.hpp"

#include <algorithm>
#include <cstring>
#include <tilecl/reshape.hpp>

#include "host/array/evaluate.hpp"
#include "host/io/file_items.hpp"

namespace tilecl::detail {
namespace {

std::string read_text(const runtime::File& file, std::uint64_t at, std::size_t bytes) {
  std::string text(bytes, '\0');
  file.read(at, std::as_writable_bytes(std::span(text)));
  return text;
}

}  // namespace

Array read_npy(const Context& context, runtime::File file, const LoadOptions& options) {
  constexpr std::string_view magic = "\x93NUMPY";
  constexpr std::uint32_t longest_header = 1 << 20;
  const std::string start = read_text(file, 0, std::min<std::uint64_t>(file.size(), magic.size()));
  if (start.empty()) refuse("{} is empty; save it again", file.name());
  if (!magic.starts_with(start)) {
    refuse("{} is not a .npy file{}; write it with numpy.save", file.name(),
           start.starts_with("PK") ? " but a zip archive, as numpy.savez writes" : "");
  }
  const int major = static_cast<unsigned char>(read_text(file, magic.size(), 1)[0]);
  if (major < 1 || major > 3)
    refuse("{} is a .npy file of version {}; versions 1 to 3 can be read", file.name(), major);

  const std::size_t length_at = magic.size() + 2;
  const std::size_t length_bytes = major == 1 ? 2 : 4;
  std::uint32_t length = 0;
  file.read(length_at, std::as_writable_bytes(std::span(&length, 1)).first(length_bytes));
  if (length > longest_header)
    refuse("{}: a header of {} bytes passes the limit of 1 MiB", file.name(), length);
  NpyHeader header = parse_npy_header(read_text(file, length_at + length_bytes, length), file.name());

  if (header.fortran_order) std::ranges::reverse(header.shape);
  const Array items = file_items(context, std::move(file), length_at + length_bytes + length, header.items,
                                 header.shape, options.dtype);
  return header.fortran_order ? transpose(items) : items;
}

void write_npy(const Array& x, const runtime::File& file) {
  const std::string prefix = npy_prefix(x.dtype(), x.shape());
  file.write(0, std::as_bytes(std::span(prefix)));
  read_items(
      x, [&](std::uint64_t at, std::span<const std::byte> piece) { file.write(prefix.size() + at, piece); });
}

}  // namespace tilecl::detail
