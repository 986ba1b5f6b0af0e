#include "host/io/table/input.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "host/io/table/pass.hpp"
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
        request_{layout_of(file, options, labels != nullptr), dtype(), labels != nullptr, options.ragged},
        picks_columns_(!options.ragged && columns_in(options).empty()) {}

  Items read() {
    request_.columns = layout().find(options_, file_.name());
    if (picks_columns_)
      pick([&](std::size_t column) {
        return column < layout().least_width && (labels_ != nullptr || !layout().is_text[column]);
      });

    Table table = read_all();
    if (settles_notation(table)) table = {}, table = read_all();
    if (picks_columns_ && pick([&](std::size_t column) { return is_wanted(table, column); }))
      table = {}, table = read_all();
    if (labels_ == nullptr) check_cells(table);
    give_notices(table);

    std::vector<std::string> names;
    for (const std::size_t column : request_.columns)
      names.push_back(layout().names.empty() ? "" : folded(layout().names[column]));
    const std::int64_t width = options_.ragged ? 2 : std::ssize(request_.columns);
    return {file_.name(),
            {request_.dtype},
            options_.column ? Shape{table.rows} : Shape{table.rows, width},
            false,
            labels_ != nullptr ? labels_->recoded(table.items, options_.ragged ? 2 : 1) : table.items,
            names};
  }

 private:
  const Layout& layout() const { return request_.layout; }

  DType dtype() const {
    if (labels_ != nullptr) return DType::int32;
    return options_.dtype ? engine_.required(*options_.dtype, file_.name())
                          : engine_.by_default(DType::float64);
  }

  Table read_all() const { return read_rows(file_, options_.encoding, request_, engine_, labels_); }

  /// Returns whether the choice has changed.
  template <class Test>
  bool pick(Test is_chosen) {
    const std::vector<std::size_t> before = std::exchange(request_.columns, {});
    request_.watched.clear();
    for (std::size_t column = 0; column < layout().width; ++column)
      (is_chosen(column) ? request_.columns : request_.watched).push_back(column);
    return request_.columns != before;
  }

  /// What a delimiter at the end of each row leaves is no column.
  bool is_void(const Table& table, std::size_t column) const {
    const Tally& tally = table.tallies[column];
    const bool is_nameless =
        layout().names.empty() ? column >= layout().least_width : layout().names[column].empty();
    return is_nameless && tally.numbers + tally.words + tally.missing == 0;
  }

  bool is_wanted(const Table& table, std::size_t column) const {
    return !is_void(table, column) &&
           (labels_ != nullptr || is_numeric(table.tallies[column].numbers, table.tallies[column].words));
  }

  bool settles_notation(const Table& table) {
    for (const Tally& tally : table.tallies) {
      if (layout().notation.is_settled || labels_ != nullptr) return false;
      const std::optional<Notation> shown = notation_shown(tally.first_word.text, layout().delimiter);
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

  [[noreturn]] void refuse_word(const Tally& tally, const std::string& place) const {
    const Finding& word = tally.first_word;
    const std::string start =
        fmt::format("{}, line {}{}: '{:.40}'", file_.name(), word.line, place, word.text);
    if (may_be_either(word.text))
      refuse(
          "{} has a mark that may be decimal or part thousands; give the input \"decimal\": \",\" or \".\", "
          "or mend it",
          start);
    if (tally.numbers == 0) refuse("{} is no number; \"dtype\": \"category\" reads text", start);
    if (word.line == layout().first_line)
      refuse("{} is no number; mend it or, if the data starts below it, give the input \"skip_rows\"", start);
    refuse("{} is no number; mend it{}", start,
           picks_columns_ ? ", or leave the column out with \"columns\"" : "");
  }

  void check_cells(const Table& table) const {
    const auto place = [&](std::size_t column) {
      return options_.ragged ? "" : ", column " + layout().title(column);
    };
    for (const std::size_t column : request_.watched) {
      if (!layout().is_text[column] && may_be_either(table.tallies[column].first_word.text))
        refuse_word(table.tallies[column], place(column));
    }
    for (const std::size_t column : options_.ragged ? std::vector<std::size_t>{0} : request_.columns) {
      const Tally& tally = table.tallies[column];
      if (tally.words > 0) refuse_word(tally, place(column));
      if (tally.first_unfit.line != 0) {
        refuse("{}, line {}{}: {} cannot hold {}; mend it, or use another \"dtype\"", file_.name(),
               tally.first_unfit.line, place(column), name_of(request_.dtype),
               tally.first_unfit.text.empty() ? "an empty cell"
                                              : fmt::format("'{:.40}'", tally.first_unfit.text));
      }
    }
    if (picks_columns_ && request_.columns.empty()) {
      const Finding& word = table.tallies[0].first_word;
      refuse(
          "{} has no column of numbers (line {} starts with '{:.40}'); check \"delimiter\", or read text "
          "with \"dtype\": \"category\"",
          file_.name(), word.line, word.text);
    }
  }

  void give_notices(const Table& table) const {
    constexpr std::size_t most_shown = 20;
    for (const std::string& notice : layout().notices) engine_.notice(notice);
    std::vector<std::string> left_out;
    for (const std::size_t column : request_.watched) {
      const Tally& tally = table.tallies[column];
      if (tally.words > 0 && left_out.size() <= most_shown)
        left_out.push_back(left_out.size() < most_shown ? layout().title(column) : "...");
    }
    if (!left_out.empty())
      engine_.notice(
          fmt::format("{}: text columns are left out: {}", file_.name(), fmt::join(left_out, ", ")));
    if (table.hash_row.line != 0)
      engine_.notice(fmt::format("{}: line {} starts with # but has a row's cells, and is taken as {}",
                                 file_.name(), table.hash_row.line, table.hash_row.text));
    if (table.last_row.line != 0) {
      engine_.notice(fmt::format(
          "{}: line {}, '{:.40}', may be a total or a footnote, and is read as data; [:-1] leaves it out",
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
