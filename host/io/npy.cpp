#include "host/io/loading.hpp"
#include "host/io/npy_header.hpp"
#include "host/io/writers.hpp"

namespace tilecl::detail {

std::vector<Items> read_npy(const SharedFile& file, const Loading& loading) {
  const NpyHeader header = read_npy_header(
      file->name(), file->size(),
      [&](std::uint64_t at, std::span<std::byte> bytes) { file->read(at, bytes); }, loading.options);
  return {header.over(bytes_from(file, header.start))};
}

void write_npy(const Saved& saved, const runtime::File& file) {
  const std::string prefix = npy_prefix(saved.items.dtype(), saved.items.shape());
  file.write(0, std::as_bytes(std::span(prefix)));
  write_items_at(saved.items, file, prefix.size());
}

}  // namespace tilecl::detail
