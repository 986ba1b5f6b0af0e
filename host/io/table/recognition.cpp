#include "host/io/table/recognition.hpp"

#include <array>

#include "host/core/refuse.hpp"
#include "host/engine/engine.hpp"
#include "host/io/table/missing.hpp"
#include "host/io/table/rows.hpp"
#include "host/io/table/survey.hpp"

namespace tilecl::detail::table {

namespace {

void check_options(const LoadOptions& options) {
  if (options.skip_rows.value_or(0) < 0) refuse("\"skip_rows\" must not be negative");
  if (options.skip_footer < 0) refuse("\"skip_footer\" must not be negative");
  if (options.ragged && (options.short_rows || options.keep_empty_rows))
    refuse(R"("ragged" lines have any length, and so take no "short_rows" or "keep_empty_rows")");
  if (options.decimal && options.decimal != '.' && options.decimal != ',')
    refuse(R"("decimal" has to be "." or ",")");
  if (options.column && !options.columns.empty()) refuse("give either one column or a list of columns");
  if (options.ragged && !columns_in(options).empty()) refuse(R"("ragged" lines have no "columns")");
}

/// Blank lines at the very end do not count towards the footer.
std::int64_t line_above_footer(const InputFile& file, const LoadOptions& options, Engine& engine) {
  if (options.skip_footer == 0) return INT64_MAX;
  TextFile text(file, options.encoding);
  std::int64_t last = 0;
  for (Piece piece = text.next(); piece.lines > 0; piece = text.next()) {
    engine.monitor().check();
    const std::size_t end = piece.text.find_last_not_of(" \n");
    if (end != std::string::npos)
      last =
          piece.first_line + piece.lines - std::ranges::count(std::string_view(piece.text).substr(end), '\n');
  }
  return std::max<std::int64_t>(last - options.skip_footer, 0);
}

/// Cells that only one mark can explain decide it, if they are not far fewer than those that it would change.
class NotationVote {
 public:
  NotationVote(const std::string& file, char delimiter) : file_(file), delimiter_(delimiter) {}

  void add(std::string_view cell, std::int64_t line) {
    const std::size_t mark = cell.find_first_of(".,");
    if (mark == std::string_view::npos) return;
    const std::optional<Notation> shown = notation_shown(cell, delimiter_);
    double value = 0;
    if (shown && !shown->is_settled) fallback_ = *shown;
    if (shown && shown->is_settled) {
      sure_.at(shown->decimal == ',' ? 1 : 0).add(cell, line);
    } else if (read_cell(cell, {cell[mark]}, value) == Cell::number) {
      doubtful_.at(cell[mark] == ',' ? 1 : 0).add(cell, line);
    }
  }

  /// Semicolons hint at a country where 1.234 is over a thousand.
  void add_notice(std::vector<std::string>& notices) const {
    if (delimiter_ == ';' && result() == Notation{} && doubtful_[0].count > 0)
      notices.push_back(
          fmt::format(R"({}: the point of {} is taken as decimal; the input's "decimal" settles that)", file_,
                      doubtful_[0].first));
  }

  Notation result() const {
    for (const std::size_t side : {0, 1}) {
      const Witnesses& own = sure_.at(side);
      const Witnesses& rivals = sure_.at(1 - side).count > 0 ? sure_.at(1 - side) : doubtful_.at(1 - side);
      if (own.count == 0) continue;
      if (sure_.at(1 - side).count == 0 && rivals.count <= 3 * own.count)
        return {side == 0 ? '.' : ',', true};
      refuse(R"({} mixes points and commas: {} and {}; mend one, or give the input "decimal" or "columns")",
             file_, own.first, rivals.first);
    }
    return fallback_;
  }

 private:
  struct Witnesses {
    std::int64_t count = 0;
    std::string first;

    void add(std::string_view cell, std::int64_t line) {
      if (count++ == 0) first = fmt::format("'{:.40}' in line {}", cell, line);
    }
  };

  const std::string& file_;
  char delimiter_;
  std::array<Witnesses, 2> sure_;  ///< For a point, and for a comma.
  std::array<Witnesses, 2> doubtful_;
  Notation fallback_;
};

/// Only columns that are going to be read have a say.
Notation notation_of(Survey& survey, const LoadOptions& options, const std::string& file) {
  if (options.decimal) return {*options.decimal, true};
  const std::vector<std::size_t> columns =
      columns_in(options).empty() ? std::move(survey.numeric_columns) : survey.layout.find(options, file);
  const MissingCells missing(options.missing);
  NotationVote vote(file, survey.layout.delimiter);
  for (const SampleRow& row : survey.data) {
    for (std::size_t at = 0; at < (options.ragged ? row.cells.size() : columns.size()); ++at) {
      if (const std::size_t column = options.ragged ? at : columns[at];
          column < row.cells.size() && !missing.has_word(row.cells[column]))
        vote.add(row.cells[column], row.line);
    }
  }
  vote.add_notice(survey.layout.notices);
  return vote.result();
}

}  // namespace

Layout layout_of(const InputFile& file, Engine& engine, LoadOptions options, bool as_labels) {
  check_options(options);
  if (as_labels) options.dtype.reset();
  if (as_labels) options.missing.clear();
  const std::int64_t last_line = line_above_footer(file, options, engine);
  const Piece head = read_head(file, options, last_line);
  if (options.delimiter) check_delimiter(*options.delimiter);
  Sample sample = best_sample(file, head, options, as_labels);
  if (sample.bad_quote_line != 0 && sample.rows.size() < 2)
    refuse("{}, line {} {}", file.name(), sample.bad_quote_line, bad_quote);
  if (sample.rows.empty() && !options.ragged)
    refuse("{} is empty: it has no rows{}{}", file.name(), options.skip_rows ? " after \"skip_rows\"" : "",
           options.skip_footer > 0 ? " before \"skip_footer\"" : "");

  Survey survey = survey_of(file.name(), std::move(sample), head.first_line, options, as_labels);
  if (!as_labels) survey.layout.notation = notation_of(survey, options, file.name());
  survey.layout.last_line = last_line;
  return std::move(survey.layout);
}

}  // namespace tilecl::detail::table
