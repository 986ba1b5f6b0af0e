#include "host/io/table/rows.hpp"

#include <algorithm>
#include <locale>

#include "host/core/refuse.hpp"

namespace tilecl::detail::table {

std::string wrong_width(std::size_t cells, std::size_t width, std::int64_t line_of_width) {
  return fmt::format(
      R"(has {} cells, not {}{}; mend it, or check "delimiter", "decimal" and "skip_rows"; "short_rows": true pads rows up to the widest of the first, "skip_footer" leaves out lines at the end, and "ragged": true reads lines of any length)",
      cells, width, line_of_width > 0 ? fmt::format(" as line {} has", line_of_width) : "");
}

void check_delimiter(char delimiter) {
  if (std::isalnum(delimiter, std::locale::classic()) || static_cast<signed char>(delimiter) <= 0 ||
      std::string_view("\"\r\n.+-#").find(delimiter) != std::string_view::npos)
    refuse("the delimiter must not be a letter, a part of a number, a quote, # or a line end");
}

Rows::Rows(const Piece& piece, char delimiter)
    : delimiter_(delimiter), rest_(piece.text), next_line_(piece.first_line) {
  constexpr std::size_t growth = 1 << 16;
  csv_init(&parser_, CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
  csv_set_delim(&parser_, delimiter);
  csv_set_blk_size(&parser_, growth);
}

bool Rows::is_comment() const {
  return text_ == "#" || text_.starts_with("# ") || text_.starts_with("#\t") || text_.starts_with("##");
}

void Rows::parse_line() {
  const auto on_cell = [](void* text, std::size_t size, void* data) {
    Rows& rows = *static_cast<Rows*>(data);
    if (text == nullptr && rows.delimiter_ == ' ') return;
    if (size > 0) rows.unquoted_.append(static_cast<const char*>(text), size);
    rows.unquoted_ends_.push_back(rows.unquoted_.size());
  };
  const auto on_end = [](int /*end*/, void* data) { static_cast<Rows*>(data)->has_ended_ = true; };

  std::string_view line = rest_.substr(0, rest_.find('\n') + 1);
  rest_.remove_prefix(line.size());
  ++next_line_;
  std::string spaced;
  if (delimiter_ == ' ' && line.find('\t') != std::string_view::npos) {
    spaced = line;
    std::ranges::replace(spaced, '\t', ' ');
    line = spaced;
  }
  if (csv_parse(&parser_, line.data(), line.size(), on_cell, on_end, this) < line.size())
    throw std::bad_alloc();
}

bool Rows::has_strict_quotes(std::string_view row) const {
  csv_parser strict{};
  csv_init(&strict, CSV_STRICT);
  csv_set_delim(&strict, delimiter_);
  csv_set_blk_size(&strict, row.size() + 1);
  const bool is_valid = csv_parse(&strict, row.data(), row.size(), nullptr, nullptr, nullptr) == row.size();
  csv_free(&strict);
  return is_valid;
}

void Rows::parse_row() {
  const std::string_view start = rest_;
  unquoted_.clear();
  unquoted_ends_.assign(1, 0);
  for (has_ended_ = false; !has_ended_ && !rest_.empty();) parse_line();
  for (std::size_t at = 1; at < unquoted_ends_.size(); ++at)
    cells_.emplace_back(unquoted_.data() + unquoted_ends_[at - 1], unquoted_.data() + unquoted_ends_[at]);

  // Within one line a quote may stand for inches. Across lines, one out of place would swallow rows.
  if (!has_ended_) {
    fault_ = Fault::open_quote;
  } else if (next_line_ > line_ + 1 && !has_strict_quotes(start.substr(0, start.size() - rest_.size()))) {
    fault_ = Fault::stray_quote;
  }
}

void Rows::split_line() {
  const auto is_space = [](char letter) { return letter == ' ' || letter == '\t'; };
  const char delimiter = delimiter_;
  const char* const line_end = text_.data() + text_.size();
  for (const char* next = text_.data(); next <= line_end;) {
    const char* start = next;
    const char* end =
        delimiter == ' ' ? std::find_if(start, line_end, is_space) : std::find(start, line_end, delimiter);
    next = end + 1;
    while (start < end && is_space(*start)) ++start;
    while (start < end && is_space(end[-1])) --end;
    if (start < end || delimiter != ' ') cells_.emplace_back(start, end);
  }
}

bool Rows::next() {
  if (rest_.empty()) return false;
  line_ = next_line_;
  text_ = rest_.substr(0, rest_.find('\n'));
  cells_.clear();
  // libcsv takes longer over a line than parsing its numbers does, so it gets only those with quotes.
  if (!is_comment() && text_.find('"') != std::string_view::npos) {
    parse_row();
    return fault_ == Fault::none;
  }
  if (!is_comment()) split_line();
  rest_.remove_prefix(text_.size() + 1);
  ++next_line_;
  return true;
}

bool Rows::is_blank() const { return std::ranges::all_of(cells_, &std::string_view::empty); }

}  // namespace tilecl::detail::table
