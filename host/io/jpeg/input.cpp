#include "host/io/libraries/jpeg.hpp"

// It needs the library's main header first.
#include <jerror.h>

#include <algorithm>

#include "host/engine/engine.hpp"
#include "host/io/loading.hpp"

// libjpeg's errors leave it as exceptions; it keeps all that it owns in the structure freed here.

namespace tilecl::detail {
namespace {

class Photo {
 public:
  Photo(const InputFile& file, Engine& engine) : input_(file), file_(file.open()), engine_(engine) {
    codec_.err = jpeg_std_error(&errors_);
    errors_.error_exit = [](j_common_ptr codec) { of(codec).refuse_damage(); };
    errors_.emit_message = [](j_common_ptr codec, int level) {
      if (level < 0) of(codec).on_warning();
    };
    codec_.client_data = this;
    jpeg_create_decompress(&codec_);
    owner_.reset(&codec_);
    read_from_file();
    jpeg_read_header(&codec_, TRUE);
    check_size();
  }
  Photo(const Photo&) = delete;
  Photo& operator=(const Photo&) = delete;

  Items items() const {
    Items items{input_.name(), {DType::uint8}, {codec_.image_height, codec_.image_width}};
    if (codec_.num_components > 1) items.shape.push_back(codec_.num_components);
    return items;
  }

  void decode(const runtime::Sink& sink) {
    is_decoding_ = true;
    progress_.progress_monitor = [](j_common_ptr codec) { of(codec).check_scans(); };
    codec_.progress = &progress_;
    jpeg_start_decompress(&codec_);
    // Adobe's programs store the absence of ink.
    const bool is_inverted = codec_.out_color_space == JCS_CMYK && codec_.saw_Adobe_marker != 0;
    std::vector<std::byte> row(std::size_t{codec_.output_width} * codec_.output_components);
    for (std::uint64_t at = 0; codec_.output_scanline < codec_.output_height; at += row.size()) {
      auto* samples = reinterpret_cast<JSAMPROW>(row.data());
      jpeg_read_scanlines(&codec_, &samples, 1);
      if (is_inverted) std::ranges::transform(row, row.begin(), std::bit_not());
      sink(at, row);
    }
    jpeg_finish_decompress(&codec_);
  }

 private:
  template <class Codec>
  static Photo& of(Codec* codec) {
    return *static_cast<Photo*>(codec->client_data);
  }

  void read_from_file() {
    source_.init_source = source_.term_source = [](j_decompress_ptr /*codec*/) {};
    source_.resync_to_restart = jpeg_resync_to_restart;
    source_.fill_input_buffer = [](j_decompress_ptr codec) -> boolean {
      of(codec).read_more();
      return TRUE;
    };
    source_.skip_input_data = [](j_decompress_ptr codec, long count) { of(codec).skip(std::max(count, 0L)); };
    codec_.src = &source_;
  }

  void read_more() {
    if (at_ >= input_.size())
      refuse("{} is truncated: it ends within its image; copy it again", input_.name());
    piece_.resize(std::min<std::uint64_t>(input_.size() - at_, is_decoding_ ? 1 << 16 : runtime::page_bytes));
    file_->read(at_, std::as_writable_bytes(std::span(piece_)));
    at_ += piece_.size();
    source_.next_input_byte = piece_.data();
    source_.bytes_in_buffer = piece_.size();
  }

  void skip(std::size_t count) {
    const std::size_t buffered = std::min(count, source_.bytes_in_buffer);
    source_.next_input_byte += buffered;
    source_.bytes_in_buffer -= buffered;
    at_ += count - buffered;
  }

  void check_size() {
    // Huffman's codes take at least a bit for a block of 8 x 8.
    constexpr std::uint64_t most_pixels_in_byte = 512;
    constexpr std::uint64_t most_held_samples = 1 << 30;
    const std::uint64_t pixels = std::uint64_t{codec_.image_height} * codec_.image_width;
    if (codec_.arith_code == 0 && pixels > input_.size() * most_pixels_in_byte)
      refuse("{} is truncated: {} bytes cannot hold {} x {} pixels", input_.name(), input_.size(),
             codec_.image_height, codec_.image_width);
    const bool is_usual = codec_.progressive_mode == 0 && codec_.arith_code == 0 &&
                          codec_.comps_in_scan == codec_.num_components;
    if (!is_usual && pixels * codec_.num_components > most_held_samples)
      refuse("{}: {} x {} pixels pass the limit of 2**30 samples; save it as a baseline JPEG, or as TIFF",
             input_.name(), codec_.image_height, codec_.image_width);
  }

  /// Each scan costs a walk over the whole image, however short it is.
  void check_scans() const {
    constexpr int most_scans = 500;
    if (codec_.input_scan_number > most_scans)
      refuse("{} passes the limit of {} scans; save it as a baseline JPEG", input_.name(), most_scans);
  }

  std::string message() {
    std::array<char, JMSG_LENGTH_MAX> text{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&codec_), text.data());
    return text.data();
  }

  [[noreturn]] void refuse_damage() { refuse("cannot read {} as JPEG: {}", input_.name(), message()); }

  /// After most warnings, libjpeg would make up pixels. Some cameras cause these two in sound images.
  void on_warning() {
    if (!is_decoding_ || errors_.msg_code == JWRN_NOT_SEQUENTIAL) return;
    if (errors_.msg_code != JWRN_EXTRANEOUS_DATA) refuse_damage();
    engine_.post_notice(
        fmt::format("{} has bytes that belong to no pixel, and may be damaged", input_.name()));
  }

  const InputFile& input_;
  std::shared_ptr<const runtime::File> file_;
  Engine& engine_;
  jpeg_error_mgr errors_{};
  jpeg_source_mgr source_{};
  jpeg_progress_mgr progress_{};
  jpeg_decompress_struct codec_{};
  std::unique_ptr<jpeg_decompress_struct, decltype(&::jpeg_destroy_decompress)> owner_{
      nullptr, jpeg_destroy_decompress};
  std::vector<JOCTET> piece_;
  std::uint64_t at_ = 0;
  bool is_decoding_ = false;
};

}  // namespace

std::vector<Items> read_jpeg(const SharedFile& file, const Loading& loading) {
  Items items = Photo(*file, loading.engine).items();
  items.bytes = loading.decoded(
      items.byte_count(),
      [file, &engine = loading.engine](const runtime::Sink& sink) { Photo(*file, engine).decode(sink); });
  return {items};
}

}  // namespace tilecl::detail
