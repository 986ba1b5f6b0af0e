#include <algorithm>
#include <charconv>

#include "host/core/shape.hpp"
#include "host/engine/engine.hpp"
#include "host/io/loading.hpp"
#include "host/io/tiff/page.hpp"

namespace tilecl::detail {
namespace {

using tiff::Handle;
using tiff::Page;

/// Pages whose items each lie in one run are read without the library.
class PlainPages : public runtime::Store {
 public:
  PlainPages(SharedFile file, std::vector<Page> pages) : file_(std::move(file)), pages_(std::move(pages)) {}

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    const std::uint64_t page_bytes = pages_[0].height * pages_[0].row_bytes();
    while (!bytes.empty()) {
      const std::size_t count = std::min(bytes.size(), page_bytes - at % page_bytes);
      file_->read(*pages_[at / page_bytes].plain_start + at % page_bytes, bytes.first(count));
      bytes = bytes.subspan(count);
      at += count;
    }
  }

 private:
  SharedFile file_;
  std::vector<Page> pages_;
};

/// Each read has a handle of its own, so that threads decode side by side.
class DecodedPages : public runtime::Store {
 public:
  DecodedPages(SharedFile file, std::vector<Page> pages, std::shared_ptr<BlockCache> cache)
      : file_(std::move(file)),
        pages_(std::move(pages)),
        page_bytes_(pages_[0].height * pages_[0].row_bytes()),
        cache_(std::move(cache)) {}

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    std::optional<Handle> handle;
    while (!bytes.empty()) {
      const Block band = band_at(at, handle);
      const std::size_t count = std::min(bytes.size(), band.place + band.size - at);
      cache_->read(band, at - band.place, bytes.first(count));
      bytes = bytes.subspan(count);
      at += count;
    }
    // Opening fails if the file has changed meanwhile.
    file_->open();
  }

 private:
  /// Its place is that of its first byte. The handle is opened when it is first needed.
  Block band_at(std::uint64_t at, std::optional<Handle>& handle) const {
    const Page& page = pages_[at / page_bytes_];
    const std::uint64_t first_row = at % page_bytes_ / page.row_bytes() / page.band_rows * page.band_rows;
    const std::uint64_t start = at - at % page_bytes_ + first_row * page.row_bytes();
    const std::uint64_t end = start + std::min(page.band_rows, page.height - first_row) * page.row_bytes();
    const auto decode = [this, &page, &handle, first_row](std::span<std::byte> rows) {
      try {
        if (!handle) handle.emplace(*file_);
        turn_to(*handle, page);
        decode_band(*handle, page, first_row, rows);
      } catch (...) {
        handle.reset();
        throw;
      }
    };
    const auto next = [this, &handle, end] {
      return end < pages_.size() * page_bytes_ ? std::optional(band_at(end, handle)) : std::nullopt;
    };
    return {this, start, end - start, decode, next};
  }

  SharedFile file_;
  std::vector<Page> pages_;
  std::uint64_t page_bytes_;
  std::shared_ptr<BlockCache> cache_;
};

/// What the first page says of the whole file.
class Description {
 public:
  explicit Description(const Handle& handle) {
    const char* text = nullptr;
    if (TIFFGetField(handle, TIFFTAG_IMAGEDESCRIPTION, &text) != 0 && text != nullptr) text_ = text;
  }

  /// One of ImageJ's counts, such as "images"; 1 if there is none.
  std::int64_t count(std::string_view name) const {
    const std::string key = fmt::format("\n{}=", name);
    const std::size_t at = text_.starts_with("ImageJ=") ? text_.find(key) : std::string::npos;
    std::int64_t value = 1;
    if (at != std::string::npos) std::from_chars(&text_[at + key.size()], text_.data() + text_.size(), value);
    return value;
  }

  /// tifffile can leave out all directories but the first.
  bool hides_pages() const {
    return text_.starts_with(R"({"shape":)") && text_.find(R"("truncated": true)") != std::string::npos;
  }

 private:
  std::string text_;
};

/// From the current one on, without thumbnails, a pyramid's smaller levels and masks.
std::vector<Page> pages_of(Handle& handle, const InputFile& file, Engine& engine) {
  std::vector<Page> pages;
  for (std::size_t number = 1;; ++number) {
    engine.monitor().check();
    if ((handle.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
      const Page page = current_page(handle, file);
      pages.push_back(page);
      if (page.shape() != pages[0].shape() || page.dtype != pages[0].dtype) {
        refuse("{}: page {} is {} of shape {}, but the first is {} of shape {}; part them with tiffsplit",
               file.name(), number, name_of(page.dtype), shape_text(page.shape()), name_of(pages[0].dtype),
               shape_text(pages[0].shape()));
      }
    }
    if (TIFFLastDirectory(handle) != 0) break;
    handle.check(TIFFReadDirectory(handle) != 0);
  }
  if (pages.empty())
    refuse("{} has only previews among its pages, as a camera's raw file does; export the image itself",
           file.name());
  return pages;
}

std::string notice_for(const Handle& handle, const Description& description, const std::string& file) {
  const std::array axes{description.count("frames"), description.count("slices"),
                        description.count("channels")};
  if (std::ranges::count(axes, 1) < 2) {
    return fmt::format(
        "{} is a hyperstack, whose pages are {} frames x {} slices x {} channels; reshape() parts those axes",
        file, axes[0], axes[1], axes[2]);
  }
  if (handle.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_PALETTE) return {};
  return fmt::format("{} has a palette, and gives its indexes; for the colours, save it as RGB", file);
}

}  // namespace

std::vector<Items> read_tiff(const SharedFile& file, const Loading& loading) {
  Handle handle(*file);
  handle.check(TIFFReadDirectory(handle) != 0);
  const Description description(handle);
  if (description.hides_pages())
    refuse("{} describes only its first page; save it again without tifffile's truncate=True", file->name());
  Items items{file->name()};
  items.notice = notice_for(handle, description, file->name());
  std::vector<Page> pages = pages_of(handle, *file, loading.engine);
  const bool is_plain =
      std::ranges::all_of(pages, [](const Page& page) { return page.plain_start.has_value(); });
  items.format = {pages[0].dtype, is_plain && TIFFIsBigEndian(handle) != 0};
  items.shape = pages[0].shape();

  // Beyond 4 GiB, ImageJ describes only the first page, and the others follow it.
  const bool has_hidden_pages = pages.size() == 1 && is_plain && description.count("images") > 1;
  const std::int64_t count = has_hidden_pages ? description.count("images") : std::ssize(pages);
  if (count < description.count("images")) {
    items.notice = fmt::format("{} has {} pages, although its description from ImageJ counts {}",
                               file->name(), count, description.count("images"));
  }
  if (count > 1) items.shape.insert(items.shape.begin(), count);
  check_shape(items.name, items.shape);
  if (has_hidden_pages) {
    items.check_room(file->size() - *pages[0].plain_start);
    items.bytes = bytes_from(file, *pages[0].plain_start);
  } else if (is_plain) {
    items.bytes = std::make_shared<PlainPages>(file, std::move(pages));
  } else {
    items.bytes = std::make_shared<DecodedPages>(file, std::move(pages), loading.blocks);
  }
  return {items};
}

}  // namespace tilecl::detail
