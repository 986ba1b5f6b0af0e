#pragma once

#include <array>

#include "host/io/file_cursor.hpp"
#include "host/io/libraries/tiff.hpp"

namespace tilecl::detail::tiff {

/// A strip, or a row of tiles, is decoded whole.
inline constexpr std::uint64_t largest_band = std::uint64_t{1} << 30;
inline constexpr std::int64_t longest_side = 1 << 24;

/// A file that libtiff has open, for one thread. It starts at no page.
class Handle {
 public:
  explicit Handle(const InputFile& input);
  Handle(const runtime::File& output, bool is_big);
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  operator TIFF*() const { return tiff_.get(); }

  /// Unless a call has succeeded, throws the library's cause.
  void check(bool has_succeeded);

  /// libtiff only warns of some damage to the pixels, so this takes its warnings as errors too.
  template <class Decode>
  void check_decoding(Decode decode) {
    is_decoding_ = true;
    const bool has_succeeded = decode();
    is_decoding_ = false;
    check(has_succeeded && cause_[0] == '\0');
  }

  /// The tag of the current page, or else the format's default, or else 0.
  template <class T>
  T tag(std::uint32_t number) const {
    T value{};
    TIFFGetFieldDefaulted(*this, number, &value);
    return value;
  }

 private:
  void open(const char* mode);
  void note(const char* format, va_list values);

  FileCursor cursor_;
  std::string name_;
  bool writes_;
  bool is_decoding_ = false;
  std::array<char, 300> cause_{};  ///< The first since the last check.
  std::unique_ptr<TIFF, decltype(&::TIFFCleanup)> tiff_{nullptr, TIFFCleanup};
};

}  // namespace tilecl::detail::tiff
