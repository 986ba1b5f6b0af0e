#include <algorithm>

#include "host/array/engine.hpp"
#include "host/array/shape.hpp"
#include "host/io/loading.hpp"
#include "host/io/writers.hpp"

namespace tilecl::detail {

std::vector<Items> read_raw(const SharedFile& file, const Loading& loading) {
  const LoadOptions& options = loading.options;
  if (!options.dtype) {
    if (file->name().ends_with(".gz")) refuse("{} is compressed; unpack it with gunzip", file->name());
    refuse(
        "{} does not end in .npy, .npz, .h5, .csv, .tsv, .txt, .dat, .mtx or .png; to read it as raw values, "
        "give the input a \"dtype\"",
        file->name());
  }
  if (options.offset > file->size())
    refuse("{} has {} bytes, fewer than the offset {}", file->name(), file->size(), options.offset);

  const std::uint64_t room = file->size() - options.offset;
  Items items{file->name(),
              {*options.dtype},
              options.shape.value_or(Shape{-1}),
              false,
              bytes_from(file, options.offset)};
  const auto open_axis = std::ranges::find(items.shape, -1);
  if (open_axis != items.shape.end()) *open_axis = 1;
  check_shape(items.name, items.shape);
  if (open_axis != items.shape.end()) {
    const std::uint64_t step = items.byte_count();
    if (step == 0 || room % step != 0) {
      refuse("{}: its {} bytes are no multiple of {}; check \"dtype\", \"shape\" and \"offset\"", items.name,
             room, step);
    }
    *open_axis = static_cast<std::int64_t>(room / step);
  }
  items.check_room(room);
  if (items.byte_count() < room && !loading.is_stacked)
    loading.engine.notice(
        fmt::format("{}: the last {} bytes lie beyond the shape", items.name, room - items.byte_count()));
  return {items};
}

void write_raw(const Saved& saved, const runtime::File& file) { write_items_at(saved.items, file, 0); }

}  // namespace tilecl::detail
