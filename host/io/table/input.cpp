#include "host/io/table/input.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "host/io/table/pass.hpp"
#include "host/io/table/recognition.hpp"
#include "host/io/table/sample.hpp"

namespace tilecl::detail::table {
namespace {

/// The first rows suggest the columns and the decimal mark. If the whole file says otherwise, it is read
/// again.
class Reader {
 public:
  Reader(const InputFile& file, Engine& engine, const LoadOptions& options, Dictionary* labels)
      : file_(file),
        engine_(engine),
        options_(options),
        labels_(labels),
        request_{layout_of(file, engine, options, labels != nullptr), dtype(), labels != nullptr,
                 options.ragged},
        picks_columns_(!options.ragged && columns_in(options).empty()) {
    request_.missing = MissingCells(options.missing);
    request_.keeps_empty_rows = options.keep_empty_rows;
    request_.pads_rows = options.short_rows;
    if (labels != nullptr && !options.missing.empty())
      engine.notice(fmt::format(R"({}: "missing" means nothing for categories, where every cell is a label)",
                                file.name()));
  }

  Items read() {
    request_.columns = layout().find(options_, file_.name());
    if (picks_columns_)
      pick([&](std::size_t column) {
        return column < layout().least_width && (labels_ != nullptr || !layout().is_text[column]);
      });

    Table table = read_all();
    if (settles_notation(table)) read_again(table);
    if (picks_columns_ && pick([&](std::size_t column) { return is_wanted(table, column); }))
      read_again(table);
    if (labels_ == nullptr) check_cells(table);
    give_notices(table);

    std::vector<std::string> names;
    if (!layout().names.empty()) {
      names.reserve(request_.columns.size());
      for (const std::size_t column : request_.columns) names.push_back(folded(layout().names[column]));
    }
    const std::int64_t width = options_.ragged ? 2 : std::ssize(request_.columns);
    return {file_.name(),
            {request_.dtype},
            options_.column ? Shape{table.rows} : Shape{table.rows, width},
            false,
            labels_ != nullptr ? labels_->recoded(table.items, options_.ragged ? 2 : 1) : table.items,
            std::move(names)};
  }

 private:
  const Layout& layout() const { return request_.layout; }

  DType dtype() const {
    if (labels_ != nullptr) return DType::int32;
    return options_.dtype ? engine_.precision().required(*options_.dtype, file_.name())
                          : engine_.precision().by_default(DType::float64);
  }

  Table read_all() const { return read_rows(file_, options_.encoding, request_, engine_, labels_); }

  void read_again(Table& table) const {
    table.items.reset();
    table = read_all();
  }

  /// Returns whether the choice has changed.
  template <class Test>
  bool pick(Test is_chosen) {
    const std::vector<std::size_t> before = std::exchange(request_.watched, {});
    request_.columns.clear();
    request_.columns.reserve(layout().width);
    for (std::size_t column = 0; column < layout().width; ++column)
      (is_chosen(column) && !(column == 0 && layout().has_row_names) ? request_.columns : request_.watched)
          .push_back(column);
    return request_.watched != before;
  }

  /// What a delimiter at the end of each row leaves is no column.
  bool is_void(const Table& table, std::size_t column) const {
    const bool is_nameless =
        layout().names.empty() ? column >= layout().least_width : layout().names[column].empty();
    return is_nameless && table.tallies.empty(column) == table.rows;
  }

  bool is_wanted(const Table& table, std::size_t column) const {
    return !is_void(table, column) &&
           (labels_ != nullptr ||
            is_numeric(table.tallies.numbers(column, table.rows), table.tallies.words(column)));
  }

  bool settles_notation(const Table& table) {
    for (const auto& [column, word] : table.tallies.first_words()) {
      if (layout().notation.is_settled || labels_ != nullptr) return false;
      const std::optional<Notation> shown = notation_shown(word.text, layout().delimiter);
      if (!shown || *shown == layout().notation) continue;
      // One late cell must not turn the decimals before it into thousands.
      request_.layout.notation = {shown->decimal, shown->decimal == layout().notation.decimal};
      return true;
    }
    return false;
  }

  static bool may_be_either(const std::string& word) {
    double value = 0;
    return read_cell(word, {'.', true}, value) == Cell::number ||
           read_cell(word, {',', true}, value) == Cell::number;
  }

  std::string place(std::size_t column) const {
    return options_.ragged ? "" : ", column " + layout().title(column);
  }

  [[noreturn]] void refuse_word(const Table& table, std::size_t column) const {
    const Finding& word = table.tallies.first_words().at(column);
    const std::string start =
        fmt::format("{}, line {}{}: '{:.40}'", file_.name(), word.line, place(column), word.text);
    if (may_be_either(word.text))
      refuse(
          "{} has a mark that may be decimal or part thousands; give the input \"decimal\": \",\" or \".\", "
          "or mend it",
          start);
    const std::string as_missing = fmt::format(R"("missing": ["{:.40}"] reads it as NaN)", word.text);
    if (table.tallies.numbers(column, table.rows) == 0)
      refuse(R"({} is no number; "dtype": "category" reads text, and {})", start, as_missing);
    if (word.line == layout().first_line)
      refuse("{} is no number; mend it or, if the data starts below it, give the input \"skip_rows\"; {}",
             start, as_missing);
    refuse(R"({} is no number; mend it{}; {}, and "skip_footer" leaves out lines at the end)", start,
           picks_columns_ ? ", or leave the column out with \"columns\"" : "", as_missing);
  }

  void check_cells(const Table& table) const {
    const std::map<std::size_t, Finding>& words = table.tallies.first_words();
    for (const std::size_t column : request_.watched) {
      if (!layout().is_text[column] && words.contains(column) && may_be_either(words.at(column).text))
        refuse_word(table, column);
    }
    if (options_.ragged && !words.empty()) refuse_word(table, 0);
    for (const std::size_t column : request_.columns) {
      if (words.contains(column)) refuse_word(table, column);
    }
    if (table.unfit.line != 0) {
      refuse("{}, line {}{}: {} cannot hold {}; mend it, or use another \"dtype\"", file_.name(),
             table.unfit.line, place(table.unfit_column), name_of(request_.dtype),
             table.unfit.text.empty() ? "an empty cell" : fmt::format("'{:.40}'", table.unfit.text));
    }
    if (picks_columns_ && request_.columns.empty()) {
      const Finding word = words.empty() ? Finding{layout().first_line} : words.begin()->second;
      refuse(
          "{} has no column of numbers (line {} has '{:.40}'); check \"delimiter\", or read text "
          "with \"dtype\": \"category\"",
          file_.name(), word.line, word.text);
    }
  }

  template <class Test>
  std::string titles_of(const std::vector<std::size_t>& columns, Test is_meant) const {
    constexpr std::size_t most_shown = 20;
    std::vector<std::string> titles;
    for (const std::size_t column : columns) {
      if (titles.size() <= most_shown && is_meant(column))
        titles.push_back(titles.size() < most_shown ? layout().title(column) : "...");
    }
    return fmt::format("{}", fmt::join(titles, ", "));
  }

  void give_notices(const Table& table) const {
    for (const std::string& notice : layout().notices) engine_.notice(notice);
    if (picks_columns_) tell_of_columns(table);
    for (const std::string& notice : table.changed.notices(file_.name(), layout(), options_.ragged))
      engine_.notice(notice);
    tell_of_rows(table);
  }

  void tell_of_columns(const Table& table) const {
    if (layout().has_row_names) {
      engine_.notice(
          fmt::format(R"({}: the first column is taken as row names, and is left out; it is 0 in "columns")",
                      file_.name()));
    } else if (layout().may_have_row_names) {
      engine_.notice(
          fmt::format("{}: the first column has no name and may hold row names or an index, but is read as "
                      "data; [:, 1:] leaves it out",
                      file_.name()));
    }
    const std::string left_out =
        titles_of(request_.watched, [&](std::size_t column) { return table.tallies.words(column) > 0; });
    if (!left_out.empty())
      engine_.notice(fmt::format("{}: text columns are left out: {}", file_.name(), left_out));

    const auto is_text = [&](std::size_t column) -> bool { return layout().is_text[column]; };
    if (labels_ == nullptr || std::ranges::none_of(request_.columns, is_text)) return;
    if (const std::string numeric = titles_of(request_.columns, std::not_fn(is_text)); !numeric.empty())
      engine_.notice(
          fmt::format(R"({}: columns of numbers are read as labels too: {}; choose with "columns")",
                      file_.name(), numeric));
  }

  void tell_of_rows(const Table& table) const {
    if (const std::int64_t line =
            layout().empty_row_line != 0 ? layout().empty_row_line : table.empty_row_line;
        line != 0)
      engine_.notice(fmt::format(
          R"({}: line {} has only empty cells, and such rows are skipped; "keep_empty_rows": true keeps them, as does NA in a cell)",
          file_.name(), line));
    // A spreadsheet writes a single column's empty cell as a blank line.
    if (table.blank_line != 0 && table.rows_above_blank < table.rows)
      engine_.notice(fmt::format(
          R"({}: line {} is blank, and such lines are skipped; "keep_empty_rows": true reads them as missing, like NA)",
          file_.name(), table.blank_line));
    if (table.hash_row.line != 0)
      engine_.notice(fmt::format("{}: line {} starts with # but has a row's cells, and is taken as {}",
                                 file_.name(), table.hash_row.line, table.hash_row.text));
    if (table.last_row.line != 0) {
      engine_.notice(fmt::format(
          R"({}: line {}, '{:.40}', may be a total or a footnote, and is read as data; "skip_footer" or [:-1] leaves it out)",
          file_.name(), table.last_row.line, table.last_row.text));
    }
  }

  const InputFile& file_;
  Engine& engine_;
  const LoadOptions& options_;
  Dictionary* labels_;
  Request request_;
  bool picks_columns_;
};

}  // namespace

Items read(const InputFile& file, Engine& engine, const LoadOptions& options, Dictionary* labels) {
  return Reader(file, engine, options, labels).read();
}

}  // namespace tilecl::detail::table
