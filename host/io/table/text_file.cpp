#include "host/io/table/text_file.hpp"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "host/core/refuse.hpp"

namespace tilecl::detail::table {
namespace {

void unify_line_ends(std::string& text) {
  std::size_t from = text.find('\r');
  if (from == std::string::npos) return;
  std::size_t to = from;
  while (from < text.size()) {
    text[to++] = '\n';
    from += text[from + 1] == '\n' ? 2 : 1;
    const std::size_t end = std::min(text.find('\r', from), text.size());
    std::copy(text.data() + from, text.data() + end, text.data() + to);
    to += end - std::exchange(from, end);
  }
  text.resize(to);
}

/// Counters of one byte let the compiler take a whole vector at once.
std::int64_t count_lines(std::string_view text) {
  constexpr std::size_t block = 240;
  std::int64_t lines = 0;
  for (std::size_t at = 0; at < text.size(); at += block) {
    std::uint8_t count = 0;
    for (const char letter : text.substr(at, block)) count += letter == '\n' ? 1 : 0;
    lines += count;
  }
  return lines;
}

iconv_t converter_from(const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    refuse("the encoding '{}' is unknown; use a name such as utf-16, latin1 or cp1252 (iconv -l lists all)",
           encoding);
  return converter;
}

}  // namespace

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

Decoder::Decoder(const std::string& encoding) : converter_(converter_from(encoding), iconv_close) {}

bool Decoder::decode(std::string& bytes, std::string& text) const {
  constexpr std::size_t most_growth = 12;
  std::size_t left = bytes.size();
  std::size_t room = most_growth * left;
  text.resize(text.size() + room);
  char* from = bytes.data();
  char* to = text.data() + text.size() - room;
  const bool is_valid = iconv(converter_.get(), &from, &left, &to, &room) != SIZE_MAX || errno == EINVAL;
  text.resize(text.size() - room);
  bytes.erase(0, bytes.size() - left);
  return is_valid;
}

TextFile::TextFile(const InputFile& file, const std::string& encoding, std::int64_t skipped_lines,
                   std::int64_t last_line)
    : file_(file), encoding_(encoding), skipped_lines_(skipped_lines), last_line_(last_line) {
  if (is_gzipped(file)) gunzip_.emplace(file);
  if (!encoding.empty()) decoder_.emplace(encoding);
}

void TextFile::read_more() {
  constexpr std::uint64_t piece_bytes = 1 << 19;
  const std::size_t count = gunzip_ ? piece_bytes : std::min(piece_bytes, file_.size() - at_);
  std::string& bytes = decoder_ ? undecoded_ : pending_;
  bytes.resize(bytes.size() + count);
  if (gunzip_) {
    bytes.resize(bytes.size() - count + gunzip_->read(std::span(bytes).last(count)));
  } else {
    file_.read(at_, std::as_writable_bytes(std::span(bytes)).last(count));
  }
  const bool is_first = std::exchange(at_, gunzip_ ? gunzip_->position() : at_ + count) == 0;
  if (decoder_ && (!decoder_->decode(undecoded_, pending_) || (at_ == file_.size() && !undecoded_.empty()))) {
    refuse("{}, line {}: this is not {} text; check the input's \"encoding\"", file_.name(),
           line_ + std::ranges::count(pending_, '\n'), encoding_);
  }
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  if (is_first && pending_.starts_with(mark)) pending_.erase(0, mark.size());
}

Piece TextFile::next_lines() {
  if (line_ > last_line_) return {{}, line_};
  // A \r at the very end may be the first half of \r\n.
  std::size_t end = std::string::npos;
  const std::uint64_t start = at_;
  while (end == std::string::npos && at_ < file_.size()) {
    if (pending_.size() > longest_row) refuse("{}, line {} passes the limit of 64 MiB", file_.name(), line_);
    const std::size_t searched = pending_.size();
    read_more();
    const std::string_view added = std::string_view(pending_).substr(searched);
    end = added.substr(0, added.size() - (added.ends_with('\r') ? 1 : 0)).find_last_of("\r\n");
    if (end != std::string::npos) end += searched + 1;
  }
  if (at_ == file_.size()) end = pending_.size();

  Piece piece{std::exchange(pending_, pending_.substr(end)), line_, 0,
              static_cast<std::int64_t>(at_ - start)};
  piece.text.resize(end);
  unify_line_ends(piece.text);
  if (!piece.text.empty() && !piece.text.ends_with('\n')) piece.text += '\n';
  piece.lines = count_lines(piece.text);
  if (piece.lines > last_line_ - line_ + 1) {
    piece.lines = last_line_ - line_ + 1;
    std::string_view footer = piece.text;
    for (std::int64_t line = 0; line < piece.lines; ++line) take_line(footer);
    piece.text.resize(piece.text.size() - footer.size());
  }
  line_ += piece.lines;
  return piece;
}

Piece TextFile::next() {
  Piece piece = next_lines();
  while (piece.lines > 0 && piece.first_line + piece.lines - 1 <= skipped_lines_) piece = next_lines();
  std::string_view rest = piece.text;
  for (; piece.lines > 0 && piece.first_line <= skipped_lines_; ++piece.first_line, --piece.lines)
    take_line(rest);
  piece.text.erase(0, piece.text.size() - rest.size());
  return piece;
}

}  // namespace tilecl::detail::table
