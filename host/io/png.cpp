#include <algorithm>

#include "host/core/refuse.hpp"
#include "host/core/shape.hpp"
#include "host/core/types.hpp"
#include "host/io/libraries/png.hpp"
#include "host/io/loading.hpp"
#include "host/io/shades.hpp"

// libpng's errors leave it as exceptions; it keeps all that it owns in the structures freed here.

namespace tilecl::detail {
namespace {

constexpr std::int64_t longest_side = 1 << 24;

[[noreturn]] void on_error(png_structp png, const char* cause) {
  refuse("{} is no valid PNG image: {}", *static_cast<const std::string*>(png_get_error_ptr(png)), cause);
}

void on_warning(png_structp /*png*/, const char* /*cause*/) {}

struct Codec {
  Codec(std::string file, bool writes)
      : name(std::move(file)),
        writes(writes),
        png(writes ? png_create_write_struct(PNG_LIBPNG_VER_STRING, &name, on_error, on_warning)
                   : png_create_read_struct(PNG_LIBPNG_VER_STRING, &name, on_error, on_warning)),
        info(png_create_info_struct(png)) {
    if (info == nullptr) throw std::bad_alloc();
    png_set_user_limits(png, longest_side, longest_side);
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() { writes ? png_destroy_write_struct(&png, &info) : png_destroy_read_struct(&png, &info, nullptr); }

  std::string name;
  bool writes;
  png_structp png;
  png_infop info;
};

class Image {
 public:
  explicit Image(const InputFile& file) : file_(file.open()), codec_(file.name(), false) {
    png_set_read_fn(codec_.png, this, [](png_structp png, png_bytep bytes, std::size_t count) {
      Image& image = *static_cast<Image*>(png_get_io_ptr(png));
      image.file_->read(image.at_, std::as_writable_bytes(std::span(bytes, count)));
      image.at_ += count;
    });
    png_read_info(codec_.png, codec_.info);
    const std::int64_t height = png_get_image_height(codec_.png, codec_.info);
    const std::int64_t width = png_get_image_width(codec_.png, codec_.info);
    if (height * png_get_rowbytes(codec_.png, codec_.info) > file.size() * most_inflation)
      refuse("{} is truncated: {} bytes cannot hold {} x {} pixels", file.name(), file.size(), height, width);

    if (png_get_color_type(codec_.png, codec_.info) == PNG_COLOR_TYPE_PALETTE) {
      png_set_palette_to_rgb(codec_.png);
    } else if (png_get_bit_depth(codec_.png, codec_.info) < 8) {
      png_set_expand_gray_1_2_4_to_8(codec_.png);
    }
    png_set_swap(codec_.png);
    passes_ = png_set_interlace_handling(codec_.png);
    png_read_update_info(codec_.png, codec_.info);
    items_ = {file.name(),
              {png_get_bit_depth(codec_.png, codec_.info) == 16 ? DType::uint16 : DType::uint8},
              {height, width}};
    if (const int channels = png_get_channels(codec_.png, codec_.info); channels > 1)
      items_.shape.push_back(channels);
  }

  const Items& items() const { return items_; }

  /// An interlaced image is held whole until its last pass.
  void decode(const runtime::Sink& sink) const {
    const std::size_t row_bytes = png_get_rowbytes(codec_.png, codec_.info);
    std::vector<std::byte> rows(passes_ > 1 ? items_.byte_count() : row_bytes);
    for (int pass = 1; pass <= passes_; ++pass) {
      for (std::uint64_t at = 0; at < items_.byte_count(); at += row_bytes) {
        const auto row = std::span(rows).subspan(at % rows.size(), row_bytes);
        png_read_row(codec_.png, reinterpret_cast<png_bytep>(row.data()), nullptr);
        if (pass == passes_) sink(at, row);
      }
    }
    png_read_end(codec_.png, nullptr);
  }

 private:
  std::shared_ptr<const runtime::File> file_;
  Codec codec_;
  std::uint64_t at_ = 0;
  int passes_ = 1;
  Items items_;
};

using TakeRows = std::function<void(std::span<const std::byte>)>;

int png_depth(const Saved& saved) {
  return saved.items.dtype() == DType::uint16 && !saved.options.range ? 16 : 8;
}

void png_rows(const Saved& saved, const TakeRows& take) {
  const Array& x = saved.items;
  const bool is_scaled = saved.options.range || (x.dtype() != DType::uint8 && x.dtype() != DType::uint16);
  const std::int64_t row_items = x.size() / x.shape()[0];
  is_scaled ? shades_in_order(saved, row_items, take) : in_order(x, x.dtype(), row_items, take);
}

void encode_png(const runtime::File& file, const Shape& shape, int depth,
                const std::function<void(const TakeRows&)>& give_rows) {
  constexpr std::array colours{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                               PNG_COLOR_TYPE_RGB_ALPHA};
  const Codec codec(file.name(), true);
  Appender out(file);
  const auto write = [](png_structp png, png_bytep bytes, std::size_t count) {
    static_cast<Appender*>(png_get_io_ptr(png))->add({reinterpret_cast<const char*>(bytes), count});
  };
  png_set_write_fn(codec.png, &out, write, [](png_structp /*png*/) {});
  const std::int64_t channels = shape.size() == 3 ? shape[2] : 1;
  png_set_IHDR(codec.png, codec.info, shape[1], shape[0], depth, colours.at(channels - 1), PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info(codec.png, codec.info);
  png_set_swap(codec.png);
  give_rows([&](std::span<const std::byte> bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += shape[1] * channels * depth / 8)
      png_write_row(codec.png, reinterpret_cast<png_const_bytep>(&bytes[at]));
  });
  png_write_end(codec.png, nullptr);
  out.flush();
}

}  // namespace

std::vector<Items> read_png(const SharedFile& file, const Loading& loading) {
  Items items = Image(*file).items();
  items.bytes =
      loading.decoded(items.byte_count(), [file](const runtime::Sink& sink) { Image(*file).decode(sink); });
  return {items};
}

void check_png(const Saved& saved) {
  const Shape& shape = saved.items.shape();
  const bool is_image = shape.size() == 2 || (shape.size() == 3 && shape[2] <= 4);
  if (!is_image || saved.items.size() == 0 || std::max(shape[0], shape[1]) > longest_side) {
    refuse(
        "a PNG image is height x width, each from 1 to the limit of 2**24, with up to 4 channels; the shape "
        "{} is not",
        shape_text(shape));
  }
  if (kind_of(saved.items.dtype()) == Kind::complex)
    refuse("a PNG image is not complex; take real(), imag() or abs() first");
  check_range(saved);
}

void write_png(const Saved& saved, const runtime::File& file) {
  encode_png(file, saved.items.shape(), png_depth(saved), std::bind_front(png_rows, saved));
}

std::function<void(const runtime::File&)> png_encoder(const Saved& saved) {
  std::vector<std::byte> pixels;
  png_rows(saved,
           [&](std::span<const std::byte> rows) { pixels.insert(pixels.end(), rows.begin(), rows.end()); });
  return [pixels = std::move(pixels), shape = saved.items.shape(),
          depth = png_depth(saved)](const runtime::File& file) {
    encode_png(file, shape, depth, [&](const TakeRows& take) { take(pixels); });
  };
}

}  // namespace tilecl::detail
