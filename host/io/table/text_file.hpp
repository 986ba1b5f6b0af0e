#pragma once

#include <iconv.h>

#include <optional>
#include <string>

#include "host/io/table/gunzip.hpp"

namespace tilecl::detail::table {

inline constexpr std::size_t longest_row = std::size_t{64} << 20;

/// Whole lines in UTF-8, each of which ends in \n.
struct Piece {
  std::string text{};
  std::int64_t first_line = 1;
  std::int64_t lines = 0;
  std::int64_t file_bytes = 0;  ///< That were read for it.
};

/// Removes the first line from the text, and returns it without its end.
std::string_view take_line(std::string_view& text);

/// Turns bytes into UTF-8.
class Decoder {
 public:
  explicit Decoder(const std::string& encoding);

  /// Moves `bytes` to the end of `text`, except for a last character that is cut off. False if they are
  /// invalid.
  bool decode(std::string& bytes, std::string& text) const;

 private:
  std::unique_ptr<void, decltype(&iconv_close)> converter_;
};

/// Reads text from front to back, with any line ends and without its byte-order mark. It may be gzipped.
class TextFile {
 public:
  TextFile(const InputFile& file, const std::string& encoding, std::int64_t skipped_lines = 0,
           std::int64_t last_line = INT64_MAX);

  /// Empty at the end.
  Piece next();

 private:
  void read_more();
  Piece next_lines();

  const InputFile& file_;
  std::string encoding_;
  std::optional<Decoder> decoder_;
  std::optional<Gunzip> gunzip_;
  std::int64_t skipped_lines_;
  std::int64_t last_line_;
  std::uint64_t at_ = 0;
  std::int64_t line_ = 1;
  std::string undecoded_;
  std::string pending_;
};

}  // namespace tilecl::detail::table
