#include <algorithm>

#include "host/core/shape.hpp"
#include "host/engine/engine.hpp"
#include "host/io/foreign.hpp"
#include "host/io/loading.hpp"
#include "host/io/writers.hpp"

namespace tilecl::detail {
namespace {

[[noreturn]] void refuse_without_dtype(const InputFile& file) {
  if (const std::optional<Foreign> format = foreign_format(file))
    refuse("{} {} {}; {}", file.name(), format->fits_content ? "is" : "is named as if it were", format->title,
           format->remedy);
  refuse(
      "{} does not end in .npy, .npz, .h5, .csv, .tsv, .txt, .dat, .mtx, .png, .tif, .jpg, .wav, .flac, .nc "
      "or .mat. "
      "If it is a table of text, "
      "rename it to end in .txt; if it holds raw little-endian values, give the input a \"dtype\", and an "
      "\"offset\" past any header",
      file.name());
}

/// A "dtype" alone may have been meant to convert the items of another format. Only its bytes can be wanted
/// as they lie, unless an offset or a shape says so. Returns what the user should know.
std::string check_is_raw(const InputFile& file, const LoadOptions& options) {
  const std::optional<Foreign> format =
      options.offset > 0 || options.shape ? std::nullopt : foreign_format(file);
  if (!format || !format->fits_content) return {};
  if (format->fits_ending && size_of(*options.dtype) > 1)
    refuse(
        R"({} is {}, not raw values; {}. An "offset" past its header, or a "shape", has it read as it lies)",
        file.name(), format->title, format->remedy);
  return fmt::format("{} seems to be {}, but is read as raw values, header and all; to get its contents, {}",
                     file.name(), format->title, format->remedy);
}

}  // namespace

std::vector<Items> read_raw(const SharedFile& file, const Loading& loading) {
  const LoadOptions& options = loading.options;
  if (!options.dtype) refuse_without_dtype(*file);
  if (options.offset > file->size())
    refuse("{} has {} bytes, fewer than the offset {}", file->name(), file->size(), options.offset);

  const std::uint64_t room = file->size() - options.offset;
  Items items{file->name(),
              {*options.dtype},
              options.shape.value_or(Shape{-1}),
              false,
              bytes_from(file, options.offset)};
  items.notice = check_is_raw(*file, options);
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
