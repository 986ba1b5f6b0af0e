#include "host/io/table/layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/array/refuse.hpp"
#include "host/io/table/rows.hpp"
#include "host/io/table/sample.hpp"
#include "runtime/text.hpp"

namespace tilecl::detail::table {
namespace {

/// "Body Mass", "body_mass" and "BodyMass" are one name.
std::string folded(std::string_view name) {
  std::string result;
  for (const char letter : trimmed(name)) {
    if (letter != ' ' && letter != '_' && letter != '-' && letter != '#')
      result += std::tolower(letter, std::locale::classic());
  }
  return result;
}

/// Years, or 0, 1, 2 as a program numbers its columns.
bool counts_up(const std::vector<std::string>& cells, int least, int most_first) {
  std::vector<int> numbers;
  for (const std::string& cell : cells) {
    if (cell.empty() || cell.size() > 4 || cell.find_first_not_of("0123456789") != std::string::npos)
      return false;
    numbers.push_back(std::stoi(cell));
  }
  const auto breaks = [](int number, int next) { return next != number + 1; };
  return numbers.size() > 1 && numbers[0] >= least && numbers[0] <= most_first &&
         std::ranges::adjacent_find(numbers, breaks) == numbers.end();
}

class Survey {
 public:
  Survey(const InputFile& file, const LoadOptions& options, Sample sample, std::int64_t first_line,
         bool as_labels)
      : file_(file.name()),
        options_(options),
        as_labels_(as_labels),
        rows_(std::move(sample.rows)),
        layout_{sample.delimiter, {}, first_line, sample.width} {}

  Layout run() {
    if (options_.ragged) {
      if (options_.header == true && !rows_.empty()) layout_.first_line = rows_[data_++].next_line;
    } else if (!rows_.empty()) {
      classify_columns();
      drop_remarks();
      find_header();
    }
    if (!as_labels_) find_notation();
    return layout_;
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

  void classify_columns() {
    const auto is_even = [&](const SampleRow& row) { return row.cells.size() == layout_.width; };
    const bool has_plain = std::ranges::any_of(
        rows_, [&](const SampleRow& row) { return is_even(row) && !row.starts_with_hash; });
    std::vector<std::int64_t> numbers(layout_.width);
    std::vector<std::int64_t> words(layout_.width);
    for (const SampleRow& row : rows_) {
      if (!is_even(row) || (row.starts_with_hash && has_plain)) continue;
      layout_.least_width = std::max(layout_.least_width, row.used_width());
      if (row.count(Cell::number) == 0) continue;
      for (std::size_t column = 0; column < layout_.width; ++column) {
        numbers[column] += row.kinds[column] == Cell::number ? 1 : 0;
        words[column] += row.kinds[column] == Cell::word ? 1 : 0;
      }
    }
    for (std::size_t column = 0; column < layout_.width; ++column) {
      layout_.is_text.push_back(!is_numeric(numbers[column], words[column]));
      if (numbers[column] > 0 && !layout_.is_text.back()) numeric_.push_back(column);
    }
    if (numeric_.empty() && as_labels_) layout_.is_text.assign(layout_.width, true);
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

  void find_header() {
    const auto is_full = [&](const SampleRow& row) {
      return fits(row) && row.used_width() >= layout_.least_width;
    };
    const std::size_t clean = numeric_.empty()
                                  ? first_row(is_full)
                                  : first_row([&](const SampleRow& row) { return is_clean(row); });
    if (rows_.empty()) return;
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
    if (options_.header == true || (!options_.header && starts_with_names())) return take_header(data_);
    layout_.first_line = rows_[data_].line;
    if (data_ > 0) check_last_title();
    take_names_from(rows_[data_].comment_above);
  }

  bool is_title(const SampleRow& row) const {
    if (!fits(row)) return row.kinds[0] != Cell::number && 2 * row.count(Cell::number) < row.used_width();
    const bool is_padded = layout_.least_width > 2 && row.used_width() == 1 && row.kinds[0] == Cell::word;
    return is_padded && (numeric_.empty() || numeric_[0] == 0);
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
      const auto is_there = [&](const std::string& name) {
        return std::ranges::count(rows_[at].cells, name, folded) > 0;
      };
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
      const std::size_t rival = best ? rows_[*best].count(Cell::word) : 0;
      if (row.count(Cell::word) > rival) best = at;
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

  /// As R writes a header.
  bool lacks_only_row_names(const SampleRow& row) const {
    return row.cells.size() + 1 == layout_.width && row.cells.size() > 1 &&
           row.count(Cell::word) == row.cells.size() && layout_.delimiter != ',' && !row.follows_blank &&
           &row + 1 < rows_.data() + rows_.size() && is_clean(*(&row + 1)) && !(&row + 1)->follows_blank;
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
    const bool is_mixed = count_in_numeric(row, Cell::word) > 0;
    if (row.kinds[0] == Cell::empty && counts_up({row.cells.begin() + 1, row.cells.end()}, 0, 0)) return true;
    if (is_mixed && !wanted_names().empty()) return true;
    if (is_mixed || may_be_numbered_names()) {
      refuse("{}, line {} may be a header or {}; give the input \"header\": true or false", file_, row.line,
             is_mixed ? "data with a word among its numbers" : "data");
    }
    return false;
  }

  bool may_be_numbered_names() const {
    constexpr int early_year = 1800;
    constexpr int late_year = 2100;
    const auto numeric_cells = [&](const SampleRow& row) {
      std::vector<std::string> cells;
      for (std::size_t at = 0; fits(row) && at < numeric_.size(); ++at)
        cells.push_back(row.cells[numeric_[at]]);
      return cells;
    };
    if (data_ + 1 == rows_.size()) return false;
    const std::vector<std::string> first = numeric_cells(rows_[data_]);
    const std::vector<std::string> second = numeric_cells(rows_[data_ + 1]);
    const auto has_fraction = [](const std::string& cell) {
      return cell.find_first_of(".,") != std::string::npos;
    };
    const auto has_four_digits = [&](const std::string& cell) {
      return cell.size() == 4 && !has_fraction(cell);
    };
    return (counts_up(first, 0, 0) && std::ranges::all_of(second, has_fraction)) ||
           (counts_up(first, early_year, late_year) && !std::ranges::all_of(second, has_four_digits));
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
      refuse(
          "{}, line {} has {} cells, but line {} has {}; if it is a title, give the input \"skip_rows\": {}",
          file_, rows_[data_].line, layout_.width, title.line, title.cells.size(), title.line);
    }
    layout_.notices.push_back(fmt::format("{}: line {} is taken as a title", file_, title.line));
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
    layout_.names = header.cells;
    if (!fits(header) && header.cells.size() + 1 == layout_.width)
      layout_.names.insert(layout_.names.begin(), "");
    if (!fits(header) && layout_.names.size() != layout_.width) {
      refuse(
          "{}, line {}: the header has {} names, but the rows have {} cells; check \"delimiter\" and "
          "\"skip_rows\"",
          file_, header.line, header.cells.size(), layout_.width);
    }
    layout_.names.resize(layout_.width);
    data_ = at + 1;
    if (data_ < rows_.size() && !as_labels_ && numeric_.size() > 1 && fits(rows_[data_]) &&
        is_row_of_units(rows_[data_])) {
      layout_.notices.push_back(fmt::format(
          "{}: line {} has only words where the numbers are, and is taken as a part of the header", file_,
          rows_[data_].line));
      ++data_;
    }
    layout_.first_line = rows_[data_ - 1].next_line;
  }

  bool is_row_of_units(const SampleRow& row) const {
    return row.count(Cell::number) == 0 && count_in_numeric(row, Cell::word) > 1;
  }

  /// As numpy.savetxt writes a header.
  void take_names_from(const std::string& comment) {
    if (comment.empty()) return;
    const Sample names = sample_of({comment.substr(1) + '\n'}, layout_.delimiter, options_);
    if (names.width == layout_.width) layout_.names = names.rows[0].cells;
  }

  /// Only columns of numbers that are going to be read have a say.
  std::vector<std::size_t> deciding_columns(const SampleRow& row) const {
    std::vector<std::size_t> columns;
    for (const Column& column : columns_in(options_)) columns.push_back(layout_.find(column, file_));
    for (std::size_t column = 0; options_.ragged && column < row.cells.size(); ++column)
      columns.push_back(column);
    if (columns.empty()) columns = numeric_;
    std::erase_if(columns, [&](std::size_t column) { return column >= row.cells.size(); });
    return columns;
  }

  void find_notation() {
    if (options_.decimal) {
      layout_.notation = {*options_.decimal, true};
      return;
    }
    std::string witness;
    for (std::size_t at = data_; at < rows_.size(); ++at) {
      for (const std::size_t column : deciding_columns(rows_[at])) {
        const std::string& cell = rows_[at].cells[column];
        const std::optional<Notation> shown = notation_shown(cell, layout_.delimiter);
        if (!shown || (layout_.notation.is_settled && (!shown->is_settled || *shown == layout_.notation)))
          continue;
        const std::string place = fmt::format("'{:.40}' in line {}", cell, rows_[at].line);
        if (layout_.notation.is_settled)
          refuse(
              "{} mixes decimal points and commas: {} and {}; mend one, or choose with \"decimal\" and "
              "\"columns\"",
              file_, witness, place);
        layout_.notation = *shown;
        witness = place;
      }
    }
  }

  std::string file_;
  const LoadOptions& options_;
  bool as_labels_;
  std::vector<SampleRow> rows_;
  Layout layout_;
  std::vector<std::size_t> numeric_;
  std::size_t data_ = 0;  ///< The first row of it.
};

void check_options(const LoadOptions& options) {
  if (options.skip_rows.value_or(0) < 0) refuse("\"skip_rows\" must not be negative");
  if (options.decimal && options.decimal != '.' && options.decimal != ',')
    refuse("\"decimal\" has to be \".\" or \",\"");
  if (options.column && !options.columns.empty()) refuse("give either one column or a list of columns");
  if (options.ragged && !columns_in(options).empty()) refuse("\"ragged\" lines have no \"columns\"");
}

}  // namespace

std::vector<Column> columns_in(const LoadOptions& options) {
  return options.column ? std::vector{*options.column} : options.columns;
}

std::string Layout::title(std::size_t column) const {
  return names.empty() || names[column].empty() ? std::to_string(column)
                                                : fmt::format("'{:.40}'", names[column]);
}

std::size_t Layout::find(const Column& column, const std::string& file) const {
  constexpr std::size_t most_shown = 30;
  const auto count = static_cast<std::int64_t>(width);
  if (const auto* index = std::get_if<std::int64_t>(&column)) {
    if (*index < -count || *index >= count)
      refuse("{} has {} columns, and so none with the index {}", file, width, *index);
    return *index < 0 ? *index + count : *index;
  }
  const auto& name = std::get<std::string>(column);
  if (names.empty())
    refuse("{} has no header, and so no column '{}'; give its index, or \"header\" and \"skip_rows\"", file,
           name);
  const bool is_exact = std::ranges::count(names, name) > 0;
  const auto matches = [&](const std::string& other) {
    return is_exact ? other == name : folded(other) == folded(name);
  };
  const auto found = std::ranges::count_if(names, matches);
  if (found > 1) refuse("{} has {} columns named '{}'; give the index of one", file, found, name);
  if (found == 0) {
    refuse("{} has no column '{}' (it has {:.40}{}){}", file, name,
           fmt::join(std::span(names).first(std::min(width, most_shown)), ", "),
           width > most_shown ? ", ..." : "", runtime::suggestion(name, names));
  }
  return std::ranges::find_if(names, matches) - names.begin();
}

Layout layout_of(const InputFile& file, LoadOptions options, bool as_labels) {
  check_options(options);
  if (as_labels) options.dtype.reset();
  const Piece head = read_head(file, options);
  if (options.delimiter) check_delimiter(*options.delimiter);
  Sample sample = best_sample(file, head, options, as_labels);
  if (sample.bad_quote_line != 0 && sample.rows.size() < 2)
    refuse("{}, line {} {}", file.name(), sample.bad_quote_line, bad_quote);
  return Survey(file, options, std::move(sample), head.first_line, as_labels).run();
}

}  // namespace tilecl::detail::table
