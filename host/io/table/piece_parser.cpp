#include "host/io/table/piece_parser.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cstring>

#include "host/core/convert.hpp"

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
        has_nan_(is_inexact(request.dtype)),
        result_{Findings(request)} {
    result_.items.reserve(std::min(piece.lines * request.columns.size(), piece.text.size()) * item_bytes_);
  }

  Parsed run() {
    const bool may_be_plain = takes_rows_as_they_stand();
    while (result_.fault.line == 0) {
      if (may_be_plain) take_plain_rows();
      if (!rows_.next()) break;
      if (rows_.text().starts_with('#') && passes_over_comment()) continue;
      request_.is_ragged ? take_line() : take_row();
    }
    if (rows_.fault() == Rows::Fault::open_quote) result_.open_quote_line = rows_.line();
    if (rows_.fault() == Rows::Fault::stray_quote) result_.fault = {rows_.line(), bad_quote};
    return std::move(result_);
  }

 private:
  bool takes_rows_as_they_stand() const {
    return !request_.is_ragged && request_.missing.empty() && kind_of(request_.dtype) == Kind::real &&
           layout_.notation.decimal == '.' && request_.columns.size() == layout_.width &&
           std::ranges::adjacent_find(request_.columns, std::greater_equal()) == request_.columns.end();
  }

  void take_plain_rows() {
    const OnLarge on_large = [this](std::size_t column, std::string_view text, double value) {
      found_.changed.check(column, rows_.next_line(), text, layout_.notation, value);
    };
    const auto take = [&](std::string_view text) -> std::size_t {
      // Making room for a long row would cost more than passing over a blank line or a comment.
      if (text[0] == '\n' || text[0] == '#') return 0;
      const std::span row(room_for(layout_.width), layout_.width * item_bytes_);
      const std::size_t length = read_plain_line(text, layout_.delimiter, request_.dtype, row, on_large);
      if (length == 0) result_.items.resize(result_.items.size() - row.size());
      return length;
    };
    std::int64_t count = 0;
    while (rows_.offer_line(take)) ++count;
    found_.rows += count;
    if (count > 0) found_.last_row = {};
  }

  bool fits() const {
    for (std::size_t cell = layout_.width; cell < rows_.size(); ++cell) {
      if (!rows_[cell].empty()) return false;
    }
    return request_.pads_rows || rows_.size() >= layout_.least_width;
  }

  bool passes_over_comment() {
    if (!rows_.is_comment() && (is_spreadsheet_error(rows_[0]) || request_.missing.has_word(rows_[0])))
      return false;
    if (request_.is_ragged) return rows_.is_comment() || !request_.as_labels;
    const auto cells = static_cast<std::size_t>(std::ranges::count(rows_.text(), layout_.delimiter)) + 1;
    const bool may_be_row =
        layout_.is_text[0] && (rows_.is_comment() ? cells > 1 && cells == layout_.width : fits());
    if (may_be_row && found_.hash_row.line == 0)
      found_.hash_row = {rows_.line(), rows_.is_comment() ? "a comment" : "data"};
    return rows_.is_comment() || !may_be_row;
  }

  void take_line() {
    std::size_t length = 0;
    for (std::size_t cell = 0; cell < rows_.size(); ++cell) {
      if (rows_[cell].empty()) continue;
      read(rows_[cell], 0, room_for(1));
      ++length;
    }
    result_.lengths.push_back(length);
    found_.rows += static_cast<std::int64_t>(length);
  }

  void take_row() {
    // In a single column, "" is how writers tell a missing cell from a blank line.
    const bool is_kept = request_.keeps_empty_rows ? layout_.width == 1 || rows_.size() > 1
                                                   : layout_.width == 1 && rows_.text() == "\"\"";
    if (rows_.is_blank() && !is_kept) return skip_row();
    if (!fits() && !rows_.is_blank()) {
      result_.fault = {rows_.line(), wrong_width(rows_.size(), layout_.width)};
      return;
    }
    const auto cell = [&](std::size_t column) {
      return column < rows_.size() ? rows_[column] : std::string_view();
    };
    std::byte* item = room_for(request_.columns.size());
    for (const std::size_t column : request_.columns) {
      read(cell(column), column, item);
      item += item_bytes_;
    }
    for (const std::size_t column : request_.watched) read(cell(column), column, nullptr);
    ++found_.rows;
    found_.last_row =
        layout_.is_text[0] && may_be_footer() ? Finding{rows_.line(), std::string(cell(0))} : Finding{};
  }

  void skip_row() {
    if (rows_.size() > 1) {
      if (found_.empty_row_line == 0) found_.empty_row_line = rows_.line();
    } else if (layout_.width == 1 && found_.blank_line == 0) {
      found_.blank_line = rows_.line();
      found_.rows_above_blank = found_.rows;
    }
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
  void read(std::string_view text, std::size_t column, std::byte* item) {
    if (request_.as_labels) return read_label(text, column, item);
    const bool is_missing = !request_.missing.empty() && request_.missing.has(text, layout_.notation);
    const Cell cell =
        read_(is_missing ? "NA" : text, layout_.notation, item != nullptr ? item : unused_.bytes.data());
    if (cell != Cell::number) return count_other(cell, text, column, item != nullptr);
    if (item == nullptr || !has_nan_) return;
    if (const double value = real_part_at(item, request_.dtype);
        std::abs(value) >= exact_below(request_.dtype))
      found_.changed.check(column, rows_.line(), text, layout_.notation, value);
  }

  void read_label(std::string_view text, std::size_t column, std::byte* item) {
    if (text.empty()) found_.tallies.add_empty(column);
    if (item == nullptr) return;
    const std::int32_t code = result_.labels.code_of(as_read(text));
    std::memcpy(item, &code, sizeof code);
  }

  void count_other(Cell cell, std::string_view text, std::size_t column, bool is_wanted) {
    if (cell == Cell::word) return found_.tallies.add_word(column, rows_.line(), text, is_wanted);
    if (cell == Cell::empty) found_.tallies.add_empty(column);
    if (cell == Cell::missing) found_.tallies.add_missing(column);
    if (is_wanted && !has_nan_ && found_.unfit.line == 0) {
      found_.unfit = {rows_.line(), std::string(text)};
      found_.unfit_column = column;
    }
  }

  const Request& request_;
  const Layout& layout_;
  Rows rows_;
  CellReader read_;
  std::size_t item_bytes_;
  bool has_nan_;
  Scalar unused_;
  Parsed result_;
  Findings& found_ = result_.found;
};

}  // namespace

void Findings::add(const Findings& later) {
  tallies.add(later.tallies);
  changed.add(later.changed);
  if (unfit.line == 0) unfit = later.unfit, unfit_column = later.unfit_column;
  if (later.rows > 0) last_row = later.last_row;
  if (hash_row.line == 0) hash_row = later.hash_row;
  if (empty_row_line == 0) empty_row_line = later.empty_row_line;
  if (blank_line == 0) blank_line = later.blank_line, rows_above_blank = rows + later.rows_above_blank;
  rows += later.rows;
}

Parsed parse_piece(const Piece& piece, const Request& request) { return PieceParser(piece, request).run(); }

}  // namespace tilecl::detail::table
