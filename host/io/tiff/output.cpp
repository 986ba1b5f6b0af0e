#include <algorithm>

#include "host/core/refuse.hpp"
#include "host/core/shape.hpp"
#include "host/core/types.hpp"
#include "host/io/shades.hpp"
#include "host/io/tiff/handle.hpp"
#include "host/io/writers.hpp"

namespace tilecl::detail {
namespace {

/// As many as libtiff reads.
constexpr std::int64_t most_pages = 1 << 20;

struct Stack {
  /// Of three axes, a last one of up to 4 is the channels.
  explicit Stack(Shape shape) {
    if (shape.size() == 2 || (shape.size() == 3 && shape[2] > 4)) shape.push_back(1);
    if (shape.size() == 3) shape.insert(shape.begin(), 1);
    if (shape.size() == 4) pages = shape[0], height = shape[1], width = shape[2], channels = shape[3];
  }

  std::int64_t pages = 0;
  std::int64_t height = 0;
  std::int64_t width = 0;
  std::int64_t channels = 0;
};

int sample_format(DType dtype) {
  if (kind_of(dtype) == Kind::complex) return SAMPLEFORMAT_COMPLEXIEEEFP;
  if (kind_of(dtype) == Kind::real) return SAMPLEFORMAT_IEEEFP;
  return dtype == DType::boolean || is_unsigned(dtype) ? SAMPLEFORMAT_UINT : SAMPLEFORMAT_INT;
}

/// Takes the rows of all pages in order, and writes uncompressed strips, which every reader knows.
class PageWriter {
 public:
  PageWriter(const Stack& stack, DType dtype, const runtime::File& file)
      : stack_(stack),
        dtype_(dtype),
        row_bytes_(stack.width * stack.channels * item_bytes(dtype)),
        strip_rows_(std::clamp<std::int64_t>((1 << 18) / row_bytes_, 1, stack.height)),
        handle_(file, needs_big_offsets()) {}

  void add_rows(std::span<const std::byte> rows) {
    for (; !rows.empty(); rows = rows.subspan(row_bytes_)) {
      if (next_row_ == 0) start_page();
      row_.assign(rows.begin(), rows.begin() + row_bytes_);
      if (dtype_ == DType::boolean) pack_bits();
      handle_.check(TIFFWriteScanline(handle_, row_.data(), next_row_, 0) == 1);
      next_row_ = (next_row_ + 1) % stack_.height;
      if (next_row_ == 0) handle_.check(TIFFWriteDirectory(handle_) != 0);
    }
  }

 private:
  bool needs_big_offsets() const {
    const std::int64_t directory_bytes = 512 + 8 * (stack_.channels + stack_.height / strip_rows_);
    return stack_.pages * (stack_.height * row_bytes_ + directory_bytes) > UINT32_MAX;
  }

  void set(std::uint32_t tag, std::int64_t value) {
    handle_.check(TIFFSetField(handle_, tag, static_cast<std::uint32_t>(value)) != 0);
  }

  void start_page() {
    const bool is_rgb = stack_.channels == 3 || stack_.channels == 4;
    set(TIFFTAG_IMAGELENGTH, stack_.height);
    set(TIFFTAG_IMAGEWIDTH, stack_.width);
    set(TIFFTAG_SAMPLESPERPIXEL, stack_.channels);
    set(TIFFTAG_BITSPERSAMPLE, dtype_ == DType::boolean ? 1 : 8 * item_bytes(dtype_));
    set(TIFFTAG_SAMPLEFORMAT, sample_format(dtype_));
    set(TIFFTAG_PHOTOMETRIC, is_rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    set(TIFFTAG_ROWSPERSTRIP, strip_rows_);
    const std::vector<std::uint16_t> extra(stack_.channels - (is_rgb ? 3 : 1), stack_.channels <= 4
                                                                                   ? EXTRASAMPLE_UNASSALPHA
                                                                                   : EXTRASAMPLE_UNSPECIFIED);
    if (!extra.empty())
      handle_.check(
          TIFFSetField(handle_, TIFFTAG_EXTRASAMPLES, static_cast<int>(extra.size()), extra.data()) != 0);
  }

  void pack_bits() {
    for (std::size_t at = 0; at < row_.size(); ++at) {
      const std::byte bit = std::exchange(row_[at], std::byte{0});
      row_[at / 8] |= bit << (7 - at % 8);
    }
  }

  Stack stack_;
  DType dtype_;
  std::int64_t row_bytes_;
  std::int64_t strip_rows_;
  tiff::Handle handle_;
  std::vector<std::byte> row_;
  std::int64_t next_row_ = 0;
};

}  // namespace

void check_tiff(const Saved& saved) {
  const Stack stack(saved.items.shape());
  if (stack.pages == 0 || saved.items.size() == 0 || stack.pages > most_pages ||
      stack.channels > UINT16_MAX || std::max(stack.height, stack.width) > tiff::longest_side) {
    refuse(
        "a TIFF image is (pages x) height x width (x channels), each from 1 to the limits of 2**20, 2**24, "
        "2**24 and 65535; the shape {} is not",
        shape_text(saved.items.shape()));
  }
  check_range(saved);
}

void write_tiff(const Saved& saved, const runtime::File& file) {
  const Stack stack(saved.items.shape());
  PageWriter writer(stack, saved.options.range ? DType::uint8 : saved.items.dtype(), file);
  const auto add = [&](std::span<const std::byte> rows) { writer.add_rows(rows); };
  if (saved.options.range) return shades_in_order(saved, stack.width * stack.channels, add);
  in_order(saved.items, saved.items.dtype(), stack.width * stack.channels, add);
}

}  // namespace tilecl::detail
