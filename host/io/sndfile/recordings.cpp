#include <algorithm>
#include <cstring>

#include "host/core/refuse.hpp"
#include "host/core/shape.hpp"
#include "host/core/types.hpp"
#include "host/io/file_cursor.hpp"
#include "host/io/libraries/sndfile.hpp"
#include "host/io/loading.hpp"
#include "host/io/writers.hpp"

namespace tilecl::detail {
namespace {

struct Encoding {
  int code;
  DType dtype;
  int stored_bytes;  ///< Of a sample; 0 if that varies.
};

/// The first of a type is the one that is written.
constexpr std::array<Encoding, 9> encodings{{{SF_FORMAT_PCM_U8, DType::uint8, 1},
                                             {SF_FORMAT_PCM_16, DType::int16, 2},
                                             {SF_FORMAT_PCM_32, DType::int32, 4},
                                             {SF_FORMAT_FLOAT, DType::float32, 4},
                                             {SF_FORMAT_DOUBLE, DType::float64, 8},
                                             {SF_FORMAT_PCM_S8, DType::int8, 1},
                                             {SF_FORMAT_PCM_24, DType::int32, 3},
                                             {SF_FORMAT_ULAW, DType::int16, 1},
                                             {SF_FORMAT_ALAW, DType::int16, 1}}};

/// A file that libsndfile has open.
class Sound {
 public:
  Sound(FileCursor cursor, int mode, const SF_INFO& info = {})
      : cursor_(std::move(cursor)), mode_(mode), info_(info) {
    static SF_VIRTUAL_IO callbacks{
        [](void* self) -> sf_count_t { return of(self).size(); },
        [](sf_count_t offset, int whence, void* self) -> sf_count_t { return of(self).seek(offset, whence); },
        [](void* bytes, sf_count_t count, void* self) {
          return std::max<sf_count_t>(of(self).read(bytes, count), 0);
        },
        [](const void* bytes, sf_count_t count, void* self) {
          return std::max<sf_count_t>(of(self).write(bytes, count), 0);
        },
        [](void* self) -> sf_count_t { return of(self).position(); }};
    // The library keeps the cause of a failed opening in a global.
    static std::mutex opening;
    const std::lock_guard lock(opening);
    sound_.reset(sf_open_virtual(&callbacks, mode, &info_, &cursor_));
    check(sound_ != nullptr);
  }
  Sound(const Sound&) = delete;
  Sound& operator=(const Sound&) = delete;

  operator SNDFILE*() const { return sound_.get(); }
  const SF_INFO& info() const { return info_; }

  void check(bool has_succeeded) const {
    cursor_.rethrow();
    const bool has_cause = sf_error(*this) != SF_ERR_NO_ERROR;
    if (has_succeeded && (!has_cause || mode_ == SFM_WRITE)) return;
    refuse("cannot {} {} as a recording: {}", mode_ == SFM_READ ? "read" : "write", cursor_.name(),
           has_cause ? sf_strerror(*this) : "it is truncated; copy it again");
  }

  /// It completes the header.
  void close() {
    sound_.reset();
    cursor_.rethrow();
  }

 private:
  static FileCursor& of(void* cursor) { return *static_cast<FileCursor*>(cursor); }

  FileCursor cursor_;
  int mode_;
  SF_INFO info_;
  std::unique_ptr<SNDFILE, decltype(&::sf_close)> sound_{nullptr, sf_close};
};

class Recording {
 public:
  explicit Recording(const InputFile& file) : file_(file), sound_(FileCursor(file), SFM_READ) {
    const int code = sound_.info().format & SF_FORMAT_SUBMASK;
    const auto* known = std::ranges::find(encodings, code, &Encoding::code);
    encoding_ = known != encodings.end() ? *known : Encoding{code, DType::int16, 0};
    const int container = sound_.info().format & SF_FORMAT_TYPEMASK;
    if (container == SF_FORMAT_FLAC) {
      check_flac_length();
    } else if (container == SF_FORMAT_WAV || container == SF_FORMAT_WAVEX || container == SF_FORMAT_RF64) {
      check_wav_length(container == SF_FORMAT_RF64);
    } else {
      refuse("{} is a recording in another format than WAV or FLAC; convert it to one of them", file.name());
    }
  }

  std::int64_t rate() const { return sound_.info().samplerate; }

  Items items() const {
    Items items{file_.name(), {encoding_.dtype}, {sound_.info().frames}};
    if (sound_.info().channels > 1) items.shape.push_back(sound_.info().channels);
    check_shape(items.name, items.shape);
    return items;
  }

  void decode(const runtime::Sink& sink) const {
    switch (encoding_.dtype) {
      case DType::int32:
        return decode_as<int>(sf_read_int, sink);
      case DType::float32:
        return decode_as<float>(sf_read_float, sink);
      case DType::float64:
        return decode_as<double>(sf_read_double, sink);
      case DType::int16:
        return decode_as<short>(sf_read_short, sink);
      default:
        return decode_bytes(sink);
    }
  }

 private:
  std::int64_t sample_count() const { return sound_.info().frames * sound_.info().channels; }

  template <class T>
  void decode_as(sf_count_t (&read)(SNDFILE*, T*, sf_count_t), const runtime::Sink& sink) const {
    const std::int64_t step = (1 << 18) / sound_.info().channels * std::int64_t{sound_.info().channels};
    std::vector<T> samples;
    for (std::int64_t at = 0; at < sample_count(); at += step) {
      samples.resize(std::min(step, sample_count() - at));
      sound_.check(read(sound_, samples.data(), std::ssize(samples)) == std::ssize(samples));
      sink(at * sizeof(T), std::as_bytes(std::span(samples)));
    }
  }

  /// The library gives them as the high bytes of signed shorts.
  void decode_bytes(const runtime::Sink& sink) const {
    const std::byte sign{static_cast<std::uint8_t>(encoding_.dtype == DType::uint8 ? 0x80 : 0)};
    std::vector<std::byte> bytes;
    decode_as<short>(sf_read_short, [&](std::uint64_t at, std::span<const std::byte> shorts) {
      bytes.resize(shorts.size() / 2);
      for (std::size_t sample = 0; sample < bytes.size(); ++sample)
        bytes[sample] = shorts[2 * sample + 1] ^ sign;
      sink(at / 2, bytes);
    });
  }

  void check_flac_length() const {
    // A block of 65,535 samples takes more than 8 bytes.
    constexpr std::uint64_t most_frames_in_byte = 8192;
    if (sound_.info().frames == SF_COUNT_MAX)
      refuse("{} does not say how long it is, as it was written to a pipe; encode it again, into a file",
             file_.name());
    if (sound_.info().frames / most_frames_in_byte > file_.size())
      refuse("{} is truncated: {} bytes cannot hold {} samples", file_.name(), file_.size(),
             sound_.info().frames);
  }

  /// The bytes of samples that the header promises.
  std::uint64_t promised_bytes(bool is_rf64) const {
    SF_CHUNK_INFO chunk{};
    chunk.id_size = std::string_view(is_rf64 ? "ds64" : "data").copy(chunk.id, sizeof chunk.id);
    const SF_CHUNK_ITERATOR* place = sf_get_chunk_iterator(sound_, &chunk);
    if (place == nullptr || sf_get_chunk_size(place, &chunk) != SF_ERR_NO_ERROR) return 0;
    if (!is_rf64) return chunk.datalen;
    std::array<std::uint64_t, 2> file_and_data{};
    // The library would divide by the size of an empty chunk.
    if (chunk.datalen < sizeof file_and_data)
      refuse("{} has a damaged ds64 chunk; copy it again", file_.name());
    chunk.data = file_and_data.data();
    chunk.datalen = sizeof file_and_data;
    sf_get_chunk_data(place, &chunk);
    return file_and_data[1];
  }

  /// The library would cut a recording to what its file holds, without a word.
  void check_wav_length(bool is_rf64) const {
    // A program that writes to a pipe promises about as much as 31 or 32 bits can count.
    constexpr std::uint64_t open_end = 0x7FFF0000;
    constexpr std::uint64_t longest_header = 1 << 16;
    const std::uint64_t promised = promised_bytes(is_rf64);
    const bool is_open_ended = !is_rf64 && (promised == 0x80000000 || (promised & open_end) == open_end);
    const std::uint64_t frame_bytes =
        static_cast<std::uint64_t>(encoding_.stored_bytes) * sound_.info().channels;
    const std::uint64_t room = frame_bytes > 0 ? (sound_.info().frames + 1) * frame_bytes - 1 : file_.size();
    constexpr auto remedy =
        R"(copy it again, or read what is there with a "dtype" and an "offset" past its header)";
    if (promised > room && !is_open_ended)
      refuse("{} is truncated: it lacks some of its {} bytes of samples; {}", file_.name(), promised, remedy);
    if (sound_.info().frames == 0 && file_.size() > longest_header)
      refuse("{} has {} bytes, but a header that counts no samples; {}", file_.name(), file_.size(), remedy);
  }

  const InputFile& file_;
  Sound sound_;
  Encoding encoding_{};
};

const Encoding* encoding_for(DType dtype) {
  const auto* found = std::ranges::find(encodings, widened_half(dtype), &Encoding::dtype);
  return found != encodings.end() && dtype != DType::int8 ? found : nullptr;
}

}  // namespace

std::vector<Items> read_recording(const SharedFile& file, const Loading& loading) {
  const std::string& key = loading.options.key;
  if (!key.empty() && key != "rate")
    refuse(R"({} has no key '{}'; "rate" gives its sample rate, and no "key" its samples)", file->name(),
           key);
  const Recording recording(*file);
  Items items = key.empty() ? recording.items() : Items{file->name(), {DType::int64}};
  const Decode samples = [file](const runtime::Sink& sink) { Recording(*file).decode(sink); };
  const Decode rate = [rate = recording.rate()](const runtime::Sink& sink) {
    sink(0, std::as_bytes(std::span(&rate, 1)));
  };
  items.bytes = loading.decoded(items.byte_count(), key.empty() ? samples : rate);
  return {items};
}

void check_wav(const Saved& saved) {
  constexpr std::int64_t most_channels = 1024;
  const Array& x = saved.items;
  if (x.ndim() != 1 && (x.ndim() != 2 || x.shape()[1] < 1 || x.shape()[1] > most_channels))
    refuse("a recording is samples (x channels), with up to the limit of {} channels; the shape {} is not",
           most_channels, shape_text(x.shape()));
  if (encoding_for(x.dtype()) == nullptr)
    refuse("a .wav holds uint8, int16, int32, or floats from -1 to 1, not {}; cast the samples",
           name_of(x.dtype()));
  if (!saved.options.rate) refuse(R"(a .wav needs its samples in a second, such as "rate": 44100)");
  if (*saved.options.rate < 1 || *saved.options.rate > INT32_MAX)
    refuse("\"rate\" has to be from 1 to 2**31 - 1, not {}", *saved.options.rate);
}

void write_wav(const Saved& saved, const runtime::File& file) {
  constexpr std::int64_t header_room = 1 << 16;
  const Array& x = saved.items;
  const Encoding& encoding = *encoding_for(x.dtype());
  SF_INFO info{};
  info.samplerate = static_cast<int>(*saved.options.rate);
  info.channels = x.ndim() == 2 ? static_cast<int>(x.shape()[1]) : 1;
  const bool is_large = x.size() * encoding.stored_bytes + header_room > UINT32_MAX;
  info.format = (is_large ? SF_FORMAT_RF64 : SF_FORMAT_WAV) | encoding.code;
  Sound sound(FileCursor(file), SFM_WRITE, info);
  // That chunk holds the time of day, so equal recordings would give different files.
  sf_command(sound, SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);
  in_order(x, encoding.dtype, info.channels, [&](std::span<const std::byte> bytes) {
    sound.check(sf_write_raw(sound, bytes.data(), std::ssize(bytes)) == std::ssize(bytes));
  });
  sound.close();
}

}  // namespace tilecl::detail
