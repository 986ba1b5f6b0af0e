#include "host/io/tiff/page.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "host/core/convert.hpp"
#include "host/core/refuse.hpp"
#include "host/io/loading.hpp"

namespace tilecl::detail::tiff {
namespace {

/// The narrowest that holds the samples.
std::optional<DType> integer_type(bool is_signed, unsigned bits) {
  using enum DType;
  if (bits == 1 && !is_signed) return boolean;
  if (bits == 0 || (bits > 32 && bits != 64)) return std::nullopt;
  const std::array types =
      is_signed ? std::array{int8, int16, int32, int64} : std::array{uint8, uint16, uint32, uint64};
  return types.at(std::bit_width((bits - 1) / 8));
}

std::optional<DType> type_of_samples(unsigned format, unsigned bits) {
  using enum DType;
  if (format == SAMPLEFORMAT_INT || format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID)
    return integer_type(format == SAMPLEFORMAT_INT, bits);
  if (format == SAMPLEFORMAT_IEEEFP && (bits == 16 || bits == 32 || bits == 64))
    return bits == 16 ? float16 : bits == 32 ? float32 : float64;
  if (format == SAMPLEFORMAT_COMPLEXIEEEFP && (bits == 64 || bits == 128))
    return bits == 64 ? complex64 : complex128;
  if (format == SAMPLEFORMAT_COMPLEXINT && (bits == 32 || bits == 64))
    return bits == 32 ? complex64 : complex128;
  return std::nullopt;
}

bool is_stored_as_wanted(const Page& page) { return page.bits == 8 * size_of(page.dtype); }

bool has_jpeg_colours(const Handle& handle) {
  return handle.tag<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
         handle.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR &&
         handle.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;
}

void check_can_be_decoded(const Handle& handle, const std::string& file) {
  constexpr auto remedy = "save it again as plain grey or RGB pages, with deflate or LZW";
  const auto compression = handle.tag<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0)
    refuse("{} has the TIFF compression {}, which libtiff cannot decode; {}", file, compression, remedy);
  const auto colours = handle.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
  if (colours == PHOTOMETRIC_LOGL || colours == PHOTOMETRIC_LOGLUV)
    refuse("{} holds LogLuv colours; {}", file, remedy);
  if (colours == PHOTOMETRIC_YCBCR && !has_jpeg_colours(handle)) {
    std::uint16_t across = 0;
    std::uint16_t down = 0;
    TIFFGetFieldDefaulted(handle, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
    if (across != 1 || down != 1) refuse("{} holds subsampled YCbCr colours; {}", file, remedy);
  }
  if (handle.tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1)
    refuse("{} holds a volume in one page; {}", file, remedy);
}

/// A stored byte gives at most so many, as far as the compression has a bound.
std::uint64_t most_growth(unsigned compression) {
  constexpr std::uint64_t longest_run = 64;
  constexpr std::uint64_t longest_string = 4096;
  switch (compression) {
    case COMPRESSION_NONE:
      return 1;
    case COMPRESSION_PACKBITS:
      return longest_run;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
      return most_inflation;
    case COMPRESSION_LZW:
      return longest_string;
    default:
      return largest_band;
  }
}

/// Refuses blocks that the file cannot hold. Gives their start if they are uncompressed and leave no gaps.
std::optional<std::uint64_t> check_blocks(const Handle& handle, const Page& page, const InputFile& file) {
  const auto compression = handle.tag<std::uint16_t>(TIFFTAG_COMPRESSION);
  const std::uint32_t count = page.is_tiled ? TIFFNumberOfTiles(handle) : TIFFNumberOfStrips(handle);
  if (count == 0) refuse("{} is damaged: a page has no strips or tiles; copy or save it again", file.name());
  const std::uint64_t bands = (page.height + page.band_rows - 1) / page.band_rows;
  const std::uint64_t first = TIFFGetStrileOffset(handle, 0);
  std::uint64_t next = first;
  bool is_one_run = compression == COMPRESSION_NONE;
  for (std::uint32_t block = 0; block < count; ++block) {
    const std::uint64_t start = TIFFGetStrileOffset(handle, block);
    const std::uint64_t stored = TIFFGetStrileByteCount(handle, block);
    const std::uint64_t rows = page.is_tiled
                                   ? page.band_rows
                                   : std::min(page.band_rows, page.height - block % bands * page.band_rows);
    const std::uint64_t wanted = rows * page.block_row_bytes();
    if (start == 0 || stored == 0)
      refuse("{} has a page that leaves out strips or tiles; save it again with all of them", file.name());
    if (start > file.size() || stored > file.size() - start ||
        (wanted - 1) / most_growth(compression) >= stored)
      refuse("{} is truncated: it cannot hold a page of {} x {} pixels; copy or save it again", file.name(),
             page.height, page.width);
    is_one_run = is_one_run && start == next;
    next = start + wanted;
  }
  return is_one_run ? std::optional(first) : std::nullopt;
}

/// libtiff gives samples of 24 bits in the host's order, and other odd sizes with the highest bit first.
std::uint64_t odd_sample(const std::byte* row, std::uint64_t sample, unsigned bits) {
  std::uint64_t word = 0;
  if (bits == 24) {
    std::memcpy(&word, row + 3 * sample, 3);
    return word;
  }
  const std::uint64_t end = (sample + 1) * bits;
  for (std::uint64_t at = sample * bits / 8; at < (end + 7) / 8; ++at)
    word = word << 8 | std::to_integer<std::uint64_t>(row[at]);
  return word >> (8 - end % 8) % 8 & ((std::uint64_t{1} << bits) - 1);
}

/// Turns a row's samples into items, which lie `step` bytes apart.
void place_samples(const Page& page, const std::byte* row, std::uint64_t count, std::byte* items,
                   std::size_t step) {
  const std::size_t bytes = size_of(page.dtype);
  if (is_stored_as_wanted(page) && step == bytes) {
    std::memcpy(items, row, count * bytes);
    return;
  }
  const std::uint64_t sign =
      is_stored_as_wanted(page) || kind_of(page.dtype) != Kind::integer || is_unsigned(page.dtype)
          ? 0
          : std::uint64_t{1} << (page.bits - 1);
  for (std::uint64_t sample = 0; sample < count; ++sample, items += step) {
    if (page.has_complex_integers) {
      convert(row + sample * bytes / 2, page.bits == 32 ? DType::int16 : DType::int32, items,
              real_part(page.dtype), 2);
    } else if (is_stored_as_wanted(page)) {
      std::memcpy(items, row + sample * bytes, bytes);
    } else {
      const std::uint64_t item = (odd_sample(row, sample, page.bits) ^ sign) - sign;
      std::memcpy(items, &item, bytes);
    }
  }
}

void decode_block(Handle& handle, const Page& page, std::uint64_t row, std::uint64_t column,
                  std::uint64_t plane, std::span<std::byte> block) {
  handle.check_decoding([&] {
    const tmsize_t size = std::ssize(block);
    return size ==
           (page.is_tiled
                ? TIFFReadEncodedTile(handle, TIFFComputeTile(handle, column, row, 0, plane), block.data(),
                                      size)
                : TIFFReadEncodedStrip(handle, TIFFComputeStrip(handle, row, plane), block.data(), size));
  });
}

}  // namespace

Shape Page::shape() const {
  Shape extents{static_cast<std::int64_t>(height), static_cast<std::int64_t>(width)};
  if (channels > 1) extents.push_back(static_cast<std::int64_t>(channels));
  return extents;
}

Page current_page(Handle& handle, const InputFile& file) {
  check_can_be_decoded(handle, file.name());
  Page page{TIFFCurrentDirOffset(handle), handle.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH),
            handle.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
            handle.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)};
  page.is_tiled = TIFFIsTiled(handle) != 0;
  page.is_planar =
      page.channels > 1 && handle.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  page.band_rows =
      page.is_tiled ? handle.tag<std::uint32_t>(TIFFTAG_TILELENGTH)
                    : std::min<std::uint64_t>(handle.tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), page.height);
  page.block_width = page.is_tiled ? handle.tag<std::uint32_t>(TIFFTAG_TILEWIDTH) : page.width;
  const auto [shortest, longest] =
      std::minmax({page.height, page.width, page.band_rows, page.block_width, page.channels});
  if (shortest == 0 || longest > longest_side)
    refuse(
        "{} has a page of {} x {} pixels; its sides and its tiles' have to be from 1 to the limit of 2**24",
        file.name(), page.height, page.width);

  page.bits = handle.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const auto format = handle.tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const std::optional<DType> dtype = type_of_samples(format, page.bits);
  if (!dtype)
    refuse("{} has samples of {} bits in TIFF's format {}, which tilecl does not have; save them as float32",
           file.name(), page.bits, format);
  page.dtype = *dtype;
  page.has_complex_integers = format == SAMPLEFORMAT_COMPLEXINT;
  if (std::max(page.row_bytes(), page.block_row_bytes()) > largest_band / page.band_rows)
    refuse("{} has a strip or a row of tiles that passes the limit of 1 GiB; save it with smaller ones",
           file.name());

  const std::optional<std::uint64_t> start = check_blocks(handle, page, file);
  if (!page.is_tiled && !page.is_planar && is_stored_as_wanted(page) &&
      handle.tag<std::uint16_t>(TIFFTAG_FILLORDER) != FILLORDER_LSB2MSB)
    page.plain_start = start;
  return page;
}

void turn_to(Handle& handle, const Page& page) {
  if (TIFFCurrentDirOffset(handle) == page.directory) return;
  handle.check(TIFFSetSubDirectory(handle, page.directory) != 0);
  if (has_jpeg_colours(handle))
    handle.check(TIFFSetField(handle, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) != 0);
}

void decode_band(Handle& handle, const Page& page, std::uint64_t first_row, std::span<std::byte> rows) {
  if (!page.is_tiled && !page.is_planar && is_stored_as_wanted(page))
    return decode_block(handle, page, first_row, 0, 0, rows);
  const std::uint64_t row_count = rows.size() / page.row_bytes();
  const std::size_t item_bytes = size_of(page.dtype);
  const std::uint64_t planes = page.channels / page.block_channels();
  std::vector<std::byte> block((page.is_tiled ? page.band_rows : row_count) * page.block_row_bytes());
  for (std::uint64_t plane = 0; plane < planes; ++plane) {
    for (std::uint64_t column = 0; column < page.width; column += page.block_width) {
      decode_block(handle, page, first_row, column, plane, block);
      const std::uint64_t samples = std::min(page.block_width, page.width - column) * page.block_channels();
      for (std::uint64_t row = 0; row < row_count; ++row) {
        place_samples(page, &block[row * page.block_row_bytes()], samples,
                      &rows[row * page.row_bytes() + (column * page.channels + plane) * item_bytes],
                      planes * item_bytes);
      }
    }
  }
}

}  // namespace tilecl::detail::tiff
