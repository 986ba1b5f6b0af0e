#include "host/io/table/piece_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cstring>
#include <numeric>

#include "host/array/convert.hpp"

namespace tilecl::detail::table {
namespace {

class PieceParser {
 public:
  PieceParser(const Piece& piece, const Request& request)
      : request_(request),
        layout_(request.layout),
        rows_(piece, layout_.delimiter),
        read_(reader_for(request.dtype)),
        item_bytes_(size_of(request.dtype)),
        has_nan_(is_inexact(request.dtype)) {
    result_.tallies.resize(request.is_ragged ? 1 : layout_.width);
    std::vector<std::size_t> all(layout_.width);
    std::iota(all.begin(), all.end(), 0);
    if (request.columns == all && !request.is_ragged && layout_.notation.decimal == '.')
      plain_row_.resize(all.size() * item_bytes_);
    result_.items.reserve(std::min(piece.lines * request.columns.size(), piece.text.size()) * item_bytes_);
  }

  Parsed run() {
    while (result_.fault.line == 0) {
      if (!plain_row_.empty()) take_plain_rows();
      if (!rows_.next()) break;
      if (rows_.text().starts_with('#') && passes_over_comment()) continue;
      request_.is_ragged ? take_line() : take_row();
    }
    if (rows_.fault() == Rows::Fault::open_quote) result_.open_quote_line = rows_.line();
    if (rows_.fault() == Rows::Fault::stray_quote) result_.fault = {rows_.line(), bad_quote};
    return std::move(result_);
  }

 private:
  void take_plain_rows() {
    std::int64_t count = 0;
    while (rows_.offer_line([&](std::string_view text) {
      return read_plain_line(text, layout_.delimiter, request_.dtype, plain_row_);
    })) {
      result_.items.insert(result_.items.end(), plain_row_.begin(), plain_row_.end());
      ++count;
    }
    if (count == 0) return;
    for (Tally& tally : result_.tallies) tally.numbers += count;
    result_.rows += count;
    result_.last_row = {};
  }

  bool fits() const {
    for (std::size_t cell = layout_.width; cell < rows_.size(); ++cell) {
      if (!rows_[cell].empty()) return false;
    }
    return rows_.size() >= layout_.least_width;
  }

  bool passes_over_comment() {
    if (!rows_.is_comment() && is_spreadsheet_error(rows_[0])) return false;
    if (request_.is_ragged) return rows_.is_comment() || !request_.as_labels;
    const auto cells = static_cast<std::size_t>(std::ranges::count(rows_.text(), layout_.delimiter)) + 1;
    const bool may_be_row =
        layout_.is_text[0] && (rows_.is_comment() ? cells > 1 && cells == layout_.width : fits());
    if (may_be_row && result_.hash_row.line == 0)
      result_.hash_row = {rows_.line(), rows_.is_comment() ? "a comment" : "data"};
    return rows_.is_comment() || !may_be_row;
  }

  void take_line() {
    std::size_t length = 0;
    for (std::size_t cell = 0; cell < rows_.size(); ++cell) {
      if (rows_[cell].empty()) continue;
      read(rows_[cell], result_.tallies[0], room_for(1));
      ++length;
    }
    result_.lengths.push_back(length);
  }

  void take_row() {
    // In a single column, "" is how writers tell a missing cell from a blank line.
    if (rows_.is_blank() && !(layout_.width == 1 && rows_.text() == "\"\"")) return;
    if (!fits()) {
      result_.fault = {
          rows_.line(),
          fmt::format("has {} cells, not {}; mend it, or check \"delimiter\", \"decimal\" and \"skip_rows\"; "
                      "\"ragged\": true reads lines of any length",
                      rows_.size(), layout_.width)};
      return;
    }
    const auto cell = [&](std::size_t column) {
      return column < rows_.size() ? rows_[column] : std::string_view();
    };
    std::byte* item = room_for(request_.columns.size());
    for (const std::size_t column : request_.columns) {
      read(cell(column), result_.tallies[column], item);
      item += item_bytes_;
    }
    for (const std::size_t column : request_.watched) read(cell(column), result_.tallies[column], nullptr);
    ++result_.rows;
    result_.last_row =
        layout_.is_text[0] && may_be_footer() ? Finding{rows_.line(), std::string(cell(0))} : Finding{};
  }

  bool may_be_footer() const {
    constexpr std::array<std::string_view, 4> totals{"total", "totals", "grand total", "sum"};
    const auto names_it = [&](std::string_view word) {
      return word.size() == rows_[0].size() && boost::iequals(word, rows_[0], std::locale::classic());
    };
    bool is_alone = rows_.size() > 2;
    for (std::size_t cell = 1; is_alone && cell < rows_.size(); ++cell) is_alone = rows_[cell].empty();
    return is_alone || (rows_.size() > 1 && std::ranges::any_of(totals, names_it));
  }

  std::byte* room_for(std::size_t items) {
    const std::size_t used = result_.items.size();
    result_.items.resize(used + items * item_bytes_);
    return result_.items.data() + used;
  }

  /// Without an item, it only counts.
  void read(std::string_view text, Tally& tally, std::byte* item) {
    if (request_.as_labels) return read_label(text, tally, item);
    const Cell cell = read_(text, layout_.notation, item != nullptr ? item : unused_.bytes.data());
    if (cell != Cell::number) return count_other(cell, text, tally);
    ++tally.numbers;
  }

  void read_label(std::string_view text, Tally& tally, std::byte* item) {
    tally.words += text.empty() ? 0 : 1;
    if (item == nullptr) return;
    const std::int32_t code = result_.labels.code_of(as_read(text));
    std::memcpy(item, &code, sizeof code);
  }

  void count_other(Cell cell, std::string_view text, Tally& tally) const {
    if (cell == Cell::unfit) ++tally.numbers;
    if (cell == Cell::missing) ++tally.missing;
    if (cell == Cell::word) {
      if (tally.words++ == 0) tally.first_word = {rows_.line(), std::string(text)};
    } else if (!has_nan_ && tally.first_unfit.line == 0) {
      tally.first_unfit = {rows_.line(), std::string(text)};
    }
  }

  const Request& request_;
  const Layout& layout_;
  Rows rows_;
  CellReader read_;
  std::size_t item_bytes_;
  bool has_nan_;
  std::vector<std::byte> plain_row_;  ///< Empty unless rows are taken whole and as they stand.
  Scalar unused_;
  Parsed result_;
};

}  // namespace

void Tally::add(const Tally& later) {
  numbers += later.numbers;
  words += later.words;
  missing += later.missing;
  if (first_word.line == 0) first_word = later.first_word;
  if (first_unfit.line == 0) first_unfit = later.first_unfit;
}

Parsed parse_piece(const Piece& piece, const Request& request) { return PieceParser(piece, request).run(); }

}  // namespace tilecl::detail::table
