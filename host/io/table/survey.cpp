#include "host/io/table/survey.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <set>

#include "host/core/refuse.hpp"
#include "host/io/table/labels.hpp"
#include "host/io/table/row_names.hpp"
#include "host/io/table/rows.hpp"

namespace tilecl::detail::table {
namespace {

/// The cell as a number of up to four bare digits, or -1.
int small_number(std::string_view cell) {
  return cell.empty() || cell.size() > 4 || cell.find_first_not_of("0123456789") != std::string::npos
             ? -1
             : std::stoi(std::string(cell));
}

bool is_year(std::string_view cell) { return small_number(cell) >= 1800 && small_number(cell) <= 2100; }

bool counts_from(std::span<const std::string_view> cells, int first) {
  return std::ranges::all_of(cells, [&](std::string_view cell) { return small_number(cell) == first++; });
}

class Surveyor {
 public:
  Surveyor(const std::string& file, const LoadOptions& options, Sample sample, std::int64_t first_line,
           bool as_labels)
      : file_(file),
        options_(options),
        as_labels_(as_labels),
        rows_(std::move(sample.rows)),
        empty_row_line_(sample.empty_row_line),
        layout_{sample.delimiter, {}, first_line, sample.width} {}

  Survey run() {
    if (options_.ragged) {
      if (options_.header == true && !rows_.empty()) layout_.first_line = rows_[data_++].next_line;
    } else {
      classify_columns();
      drop_remarks();
      find_header();
    }
    rows_.erase(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(data_));
    return {std::move(layout_), std::move(rows_), std::move(numeric_)};
  }

 private:
  bool fits(const SampleRow& row) const {
    return row.cells.size() >= layout_.least_width && row.used_width() <= layout_.width;
  }

  std::size_t count_in_numeric(const SampleRow& row, Cell kind) const {
    return std::ranges::count_if(
        numeric_, [&](std::size_t column) { return column < row.kinds.size() && row.kinds[column] == kind; });
  }

  bool is_clean(const SampleRow& row) const {
    return fits(row) && count_in_numeric(row, Cell::word) == 0 &&
           count_in_numeric(row, Cell::number) + count_in_numeric(row, Cell::missing) > 0;
  }

  /// Rows without any number are headings, unless labels are wanted.
  void classify_columns() {
    std::vector<std::int64_t> numbers(layout_.width);
    std::vector<std::int64_t> words(layout_.width);
    bool has_hashes = false;
    for (const SampleRow& row : rows_) {
      if (row.cells.size() != layout_.width) continue;
      layout_.least_width = std::max(layout_.least_width, row.used_width());
      has_hashes |= row.starts_with_hash && !is_spreadsheet_error(row.cells[0]);
      if (!as_labels_ && row.count(Cell::number) == 0) continue;
      for (std::size_t column = row.starts_with_hash ? 1 : 0; column < layout_.width; ++column) {
        numbers[column] += static_cast<int>(row.kinds[column] == Cell::number);
        words[column] += static_cast<int>(row.kinds[column] == Cell::word);
      }
    }
    for (std::size_t column = 0; column < layout_.width; ++column) {
      layout_.is_text.push_back(as_labels_ ? numbers[column] < std::max<std::int64_t>(words[column], 1)
                                           : !is_numeric(numbers[column], words[column]));
      if (numbers[column] > 0 && !layout_.is_text.back()) numeric_.push_back(column);
    }
    if (has_hashes && numbers[0] == 0 && layout_.width > 1) layout_.is_text[0] = true;
  }

  /// "#x" is a comment unless it can be a cell of a first column of text.
  void drop_remarks() {
    std::vector<SampleRow> kept;
    std::string remark;
    for (SampleRow& row : rows_) {
      if (row.starts_with_hash && !is_spreadsheet_error(row.cells[0]) && !(fits(row) && layout_.is_text[0])) {
        remark = fmt::format("{}", fmt::join(row.cells, std::string(1, layout_.delimiter)));
        continue;
      }
      if (row.comment_above.empty()) row.comment_above = remark;
      remark.clear();
      kept.push_back(std::move(row));
    }
    rows_ = std::move(kept);
  }

  template <class Test>
  std::size_t first_row(Test test) const {
    return std::ranges::find_if(rows_, test) - rows_.begin();
  }

  std::span<const SampleRow> below(const SampleRow& row) const {
    return {&row + 1, rows_.data() + rows_.size()};
  }

  void find_header() {
    const auto is_full = [&](const SampleRow& row) {
      return fits(row) && row.used_width() >= layout_.least_width;
    };
    const std::size_t clean = numeric_.empty()
                                  ? first_row(is_full)
                                  : first_row([&](const SampleRow& row) { return is_clean(row); });
    if (rows_.empty()) return;
    if (options_.header == true && is_clean(rows_[0]) && take_names_from(rows_[0].comment_above)) return;
    if (options_.header == true && options_.skip_rows) return take_header(0);

    std::optional<std::size_t> header;
    if (options_.header != false) header = row_with_the_names(clean);
    if (options_.header != false && !header) header = row_of_words(clean);
    if (header) return take_header(*header);

    // Titles have another width, or nothing where the numbers are.
    data_ = options_.header == false && options_.skip_rows
                ? 0
                : first_row([&](const SampleRow& row) { return !is_title(row); });
    if (data_ == rows_.size()) data_ = 0;
    if (!fits(rows_[data_]) && keeps_width_above(data_)) refuse_change_of_width(data_ - 1);
    if (follows_wider_rows()) refuse_change_of_width(data_ - 2);
    if (options_.header == true || (!options_.header && starts_with_names())) return take_header(data_);
    start_without_header();
    if (!fits(rows_[data_])) refuse_change_of_width(data_);
    if (data_ > 0) check_last_title();
    if (take_names_from(rows_[data_].comment_above)) return;
    const auto data = std::span(rows_).subspan(data_);
    layout_.may_have_row_names = layout_.width > 1 && has_quoted_names(data) && is_numbered_from_one(data);
  }

  /// Empty rows above the first full one belong to the data, if they are kept.
  void start_without_header() {
    if (data_ == 0 && options_.keep_empty_rows) return;
    layout_.first_line = rows_[data_].line;
    if (data_ == 0) layout_.empty_row_line = empty_row_line_;
  }

  bool keeps_width_above(std::size_t row) const {
    return row > 0 && row < rows_.size() && !rows_[row].follows_blank &&
           rows_[row].cells.size() == rows_[row - 1].cells.size();
  }

  /// Two full rows of one width are the start of a table rather than titles. Words apart by spaces may be
  /// either.
  bool follows_wider_rows() const {
    const auto is_wider = [&](std::size_t row) { return rows_[row].used_width() > layout_.width; };
    return layout_.delimiter != ' ' && data_ > 1 && !rows_[data_].follows_blank &&
           keeps_width_above(data_ - 1) && is_wider(data_ - 1) && is_wider(data_ - 2);
  }

  /// The first rows set a table's width, even if most rows have another.
  void refuse_change_of_width(std::size_t first) const {
    const SampleRow& model = rows_[first];
    for (const SampleRow& row : below(model)) {
      if (row.cells.size() != model.cells.size())
        refuse("{}, line {} {}", file_, row.line,
               wrong_width(row.cells.size(), model.cells.size(), model.line));
    }
  }

  bool is_title(const SampleRow& row) const {
    if (!fits(row)) return row.kinds[0] != Cell::number && 2 * row.count(Cell::number) < row.used_width();
    const std::size_t surely_padded = numeric_.empty() && options_.header == true ? 2 : 3;
    return layout_.least_width >= surely_padded && row.used_width() == 1 && row.kinds[0] == Cell::word;
  }

  std::vector<std::string> wanted_names() const {
    std::vector<std::string> wanted;
    for (const Column& column : columns_in(options_)) {
      if (const auto* name = std::get_if<std::string>(&column)) wanted.push_back(folded(*name));
    }
    return wanted;
  }

  std::optional<std::size_t> row_with_the_names(std::size_t last) const {
    const std::vector<std::string> wanted = wanted_names();
    for (std::size_t at = 0; !wanted.empty() && at <= last && at < rows_.size(); ++at) {
      std::set<std::string> cells;
      for (std::string_view cell : rows_[at].cells) cells.insert(folded(as_read(cell)));
      const auto is_there = [&](const std::string& name) { return cells.contains(name); };
      if (fits(rows_[at]) && std::ranges::all_of(wanted, is_there) && (at == last || !is_title(rows_[at])))
        return at;
    }
    return std::nullopt;
  }

  /// The fullest row above the data that has words where the numbers are. Of equals it is the first, so that
  /// a word among the data is never passed over, unless a blank line sets a later one apart.
  std::optional<std::size_t> row_of_words(std::size_t clean) const {
    const bool is_double_spaced = clean < rows_.size() && rows_[clean].follows_blank;
    std::optional<std::size_t> best;
    for (std::size_t at = is_double_spaced ? 0 : last_block(clean); at < clean && !numeric_.empty(); ++at) {
      const SampleRow& row = rows_[at];
      if (fits(row) && count_in_numeric(row, Cell::number) > 0 && (best || row.kinds[0] != Cell::word)) break;
      if (!(fits(row) || lacks_only_row_names(row)) || count_in_numeric(row, Cell::number) > 0) continue;
      if (fits(row) && 2 * count_in_numeric(row, Cell::word) < numeric_.size()) continue;
      const auto fullness = [&](const SampleRow& names) {
        return fits(names) ? count_in_numeric(names, Cell::word) : numeric_.size();
      };
      if (!best || fullness(row) > fullness(rows_[*best]) ||
          (fullness(row) == fullness(rows_[*best]) &&
           (is_title(rows_[*best]) || rows_[*best].starts_with_hash)))
        best = at;
    }
    return best;
  }

  /// The last row of words after a blank line, below nothing that starts with a number; or else the first
  /// row.
  std::size_t last_block(std::size_t clean) const {
    std::size_t start = 0;
    for (std::size_t at = 0; at < clean && rows_[at].kinds[0] != Cell::number; ++at) {
      if (rows_[at].follows_blank && fits(rows_[at]) &&
          count_in_numeric(rows_[at], Cell::word) == numeric_.size())
        start = at;
    }
    return start;
  }

  /// As R writes a header. Two later columns of text may instead be one whose cells hold the delimiter.
  bool lacks_only_row_names(const SampleRow& row) const {
    const SampleRow* const next = &row + 1;
    if (row.cells.size() + 1 != layout_.width || row.count(Cell::word) != row.cells.size()) return false;
    if (row.quotes_all && has_quoted_names(below(row)) && fits(*next) && !next->follows_blank) return true;
    if (layout_.delimiter == ',' && !is_numbered_from_one(below(row))) return false;
    const bool may_be_cut = layout_.delimiter == ' ' && row.cells.size() > 1 &&
                            std::adjacent_find(layout_.is_text.begin() + 1, layout_.is_text.end(),
                                               std::logical_and()) != layout_.is_text.end();
    return !may_be_cut && (row.cells.size() > 1 || !wanted_names().empty()) &&
           next != rows_.data() + rows_.size() && is_clean(*next) && !next->follows_blank;
  }

  /// For a first row that is no row of words above numbers.
  bool starts_with_names() {
    const SampleRow& row = rows_[data_];
    if (numeric_.empty()) {
      if (!as_labels_) return row.count(Cell::word) > 0;
      layout_.notices.push_back(fmt::format(
          "{} has only text, so its first row is taken as data; the input's \"header\" settles that", file_));
      return false;
    }
    if (!fits(row)) return false;
    if (row.quotes_all && row.cells.size() > 1 && row.cells[0].empty() && has_quoted_names(below(row)))
      return true;
    const bool is_mixed = count_in_numeric(row, Cell::word) > 0;
    if ((is_mixed && !wanted_names().empty()) || heads_an_index(row)) return true;
    if (is_mixed)
      refuse(
          R"({}, line {} may be a header or data with a word among its numbers; give the input "header": true or false, or name the word in "missing")",
          file_, row.line);
    check_numbered_names(row, R"("header": true or false)");
    return false;
  }

  /// As pandas writes columns that have no names, beside its index.
  bool heads_an_index(const SampleRow& row) const {
    return row.cells.size() > 1 && row.kinds[0] == Cell::empty &&
           counts_from(std::span(row.cells).subspan(1), 0) && data_ + 1 < rows_.size() &&
           (layout_.is_text[0] || rows_[data_ + 1].cells[0] == "0");
  }

  /// Whether most cells in the numeric columns below the first row pass the test.
  template <class Test>
  bool are_most_below(Test test) const {
    std::int64_t lead = 0;
    for (std::size_t at = data_ + 1; at < rows_.size(); ++at) {
      for (const std::size_t column : numeric_)
        lead += fits(rows_[at]) && test(rows_[at].cells[column]) ? 1 : -1;
    }
    return lead > 0;
  }

  /// Years and column numbers look like data. They are refused if the rows below differ in kind, and else
  /// noticed.
  void check_numbered_names(const SampleRow& row, std::string_view remedy) {
    if (data_ + 1 == rows_.size()) return;
    std::vector<std::string_view> cells;
    cells.reserve(numeric_.size());
    for (const std::size_t column : numeric_) cells.push_back(row.cells[column]);
    if (std::ranges::count(cells, -1, small_number) > 0) return;

    const auto has_fraction = [](std::string_view cell) {
      return cell.find_first_of(".,") != std::string::npos;
    };
    const bool has_row_names = layout_.is_text[0];
    const bool is_numbered =
        cells.size() > 1 && (counts_from(cells, 0) || (has_row_names && counts_from(cells, 1)));
    const bool is_ordered = std::ranges::adjacent_find(cells, std::greater_equal()) == cells.end() ||
                            std::ranges::adjacent_find(cells, std::less_equal()) == cells.end();
    const bool are_years = std::ranges::all_of(cells, is_year) && is_ordered &&
                           (cells.size() > 1 || has_row_names) && !are_most_below(is_year);
    const bool lacks_corner = has_row_names && row.kinds[0] == Cell::empty;
    if (!is_numbered && !are_years && !lacks_corner) return;
    const std::string doubt =
        fmt::format("{}, line {} may be a header or data; give the input {}", file_, row.line, remedy);
    if (are_most_below(has_fraction) || (are_years && cells.size() > 1)) refuse("{}", doubt);
    layout_.notices.push_back(doubt + ". It is read as data");
  }

  /// Names right above data of another width hint that the cells were cut wrongly.
  void check_last_title() {
    const SampleRow& title = rows_[data_ - 1];
    if (rows_[data_].follows_blank) return;
    if (layout_.delimiter == ',' && !options_.delimiter && !options_.decimal &&
        title.cells.size() * 2 == layout_.width && are_all_whole()) {
      refuse(
          "{}, line {} has half as many cells as line {}, whose commas may be decimal; give the input "
          "\"decimal\": \",\" "
          "or, if that line is a title, \"skip_rows\": {}",
          file_, title.line, rows_[data_].line, title.line);
    }
    if (layout_.delimiter != ' ' && title.used_width() > 1) {
      if (keeps_width_above(data_)) refuse_change_of_width(data_ - 1);
      refuse(
          "{}, line {} has {} cells, but line {} has {}; if it is a title, give the input \"skip_rows\": "
          "{}{}",
          file_, rows_[data_].line, layout_.width, title.line, title.cells.size(), title.line,
          title.cells.size() > layout_.width ? R"(, and if it is the header, "short_rows": true)" : "");
    }
    layout_.notices.push_back(
        data_ > 1 ? fmt::format("{}: lines {} to {} are taken as titles", file_, rows_[0].line, title.line)
                  : fmt::format("{}: line {} is taken as a title", file_, title.line));
  }

  bool are_all_whole() const {
    return std::all_of(rows_.begin() + static_cast<std::ptrdiff_t>(data_), rows_.end(),
                       [](const SampleRow& row) {
                         return row.cells.back().find_first_not_of("0123456789") == std::string::npos &&
                                row.cells[0].find('.') == std::string::npos && row.count(Cell::word) == 0;
                       });
  }

  void take_header(std::size_t at) {
    const SampleRow& header = rows_[at];
    if (!fits(header) && keeps_width_above(at + 1)) refuse_change_of_width(at);
    layout_.names.clear();
    layout_.names.reserve(layout_.width);
    for (std::string_view cell : header.cells) layout_.names.emplace_back(as_read(cell));
    if (!fits(header) && header.cells.size() + 1 == layout_.width)
      layout_.names.insert(layout_.names.begin(), "");
    if (!fits(header) && layout_.names.size() != layout_.width) {
      refuse(
          "{}, line {}: the header has {} names, but the rows have {} cells; check \"delimiter\" and "
          "\"skip_rows\"{}",
          file_, header.line, header.cells.size(), layout_.width,
          header.cells.size() > layout_.width ? R"(, or pad them with "short_rows": true)" : "");
    }
    layout_.names.resize(layout_.width);
    data_ = at + 1;
    if (data_ < rows_.size() && fits(rows_[data_]) && is_row_of_units(rows_[data_])) {
      layout_.notices.push_back(fmt::format(
          "{}: line {} has only words where the numbers are, and is taken as a part of the header", file_,
          rows_[data_].line));
      ++data_;
    }
    layout_.first_line = rows_[data_ - 1].next_line;
    find_row_names(header);
    if (layout_.delimiter == no_delimiter && !numeric_.empty() && data_ < rows_.size())
      check_is_one_column(header);
    // A header with gaps may be a title above years.
    if (!options_.header && !layout_.has_row_names && data_ < rows_.size() && fits(header) &&
        fits(rows_[data_]) && count_in_numeric(header, Cell::empty) > 0)
      check_numbered_names(rows_[data_], R"("skip_rows" and "header")");
  }

  /// A table looks like a single column if most of its rows end after their first cell.
  void check_is_one_column(const SampleRow& header) {
    const SampleRow& first = rows_[data_];
    for (const char mark : {'\t', ';', ',', '|', ' '}) {
      const auto width_of = [&](const SampleRow& row) {
        return sample_of({fmt::format("{}\n", row.cells[0])}, mark, options_).width;
      };
      const std::size_t width = width_of(header);
      if (as_labels_ || width < 2 || first.starts_with_quote || width_of(first) != width) continue;
      for (const SampleRow& row : below(first)) {
        if (width_of(row) == width) continue;
        if (first.kinds[0] == Cell::word)
          refuse("{}, line {} {}", file_, row.line, wrong_width(width_of(row), width, header.line));
        if (mark == ',' && !options_.decimal)
          layout_.notices.push_back(fmt::format(
              R"({}: the comma in line {} is taken as part of a number, as line {} has none; "decimal" or "delimiter" settles that)",
              file_, first.line, row.line));
        return;
      }
    }
  }

  /// Names that are words need no finding, as they are left out like any text.
  void find_row_names(const SampleRow& header) {
    if (layout_.width < 2 || layout_.is_text[0] || !layout_.names[0].empty() || layout_.names[1].empty())
      return;
    const std::span<const SampleRow> data = below(rows_[data_ - 1]);
    layout_.has_row_names = has_quoted_names(data) || (!fits(header) && is_numbered_from_one(data));
    layout_.may_have_row_names = starts_with_digits(data);
  }

  bool is_row_of_units(const SampleRow& row) const {
    for (std::size_t column = 0; column < std::min(row.cells.size(), layout_.width); ++column) {
      if (layout_.is_text[column] && !row.cells[column].empty() && row.cells[column] != "-") return false;
    }
    return row.count(Cell::number) == 0 &&
           count_in_numeric(row, Cell::word) > (numeric_.size() == layout_.width ? 1 : 0);
  }

  /// As numpy.savetxt writes a header.
  bool take_names_from(const std::string& comment) {
    if (comment.empty()) return false;
    const Sample names = sample_of({comment.substr(1) + '\n'}, layout_.delimiter, options_);
    if (names.width != layout_.width || names.rows[0].count(Cell::word) == 0) return false;
    layout_.names.assign(names.rows[0].cells.begin(), names.rows[0].cells.end());
    return true;
  }

  const std::string& file_;
  const LoadOptions& options_;
  bool as_labels_;
  std::vector<SampleRow> rows_;
  std::int64_t empty_row_line_;
  Layout layout_;
  std::vector<std::size_t> numeric_;
  std::size_t data_ = 0;  ///< The first row of it.
};

}  // namespace

Survey survey_of(const std::string& file, Sample sample, std::int64_t first_line, const LoadOptions& options,
                 bool as_labels) {
  return Surveyor(file, options, std::move(sample), first_line, as_labels).run();
}

}  // namespace tilecl::detail::table
