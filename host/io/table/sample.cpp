#include "host/io/table/sample.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/range/adaptor/reversed.hpp>
#include <map>

#include "host/core/convert.hpp"
#include "host/core/refuse.hpp"
#include "host/io/foreign.hpp"
#include "host/io/table/missing.hpp"
#include "host/io/table/rows.hpp"

namespace tilecl::detail::table {
namespace {

constexpr std::size_t fewest_rows = 50;
constexpr std::size_t most_rows = 1000;
constexpr std::size_t enough_cells = 50000;
constexpr std::size_t most_cells = 4000000;

Cell kind_of_cell(std::string_view text, const LoadOptions& options, const MissingCells& missing) {
  const CellReader read = reader_for(options.dtype.value_or(DType::float64));
  Scalar item;
  Cell kind = read(text, {options.decimal.value_or('.'), true}, item.bytes.data());
  if (kind == Cell::word && !options.decimal) kind = read(text, {',', true}, item.bytes.data());
  if (kind == Cell::word && missing.has_word(text)) return Cell::missing;
  return kind == Cell::unfit ? Cell::number : kind;
}

void fill(SampleRow& row, const Rows& rows, const LoadOptions& options, const MissingCells& missing) {
  auto text = std::make_unique<std::string>();
  for (std::size_t at = 0; at < rows.size(); ++at) *text += rows[at];
  row.cells.reserve(rows.size());
  for (std::size_t at = 0, start = 0; at < rows.size(); start += rows[at++].size())
    row.kinds.push_back(
        kind_of_cell(row.cells.emplace_back(text->data() + start, rows[at].size()), options, missing));
  row.line = rows.line();
  row.next_line = row.line + 1 + std::ranges::count(*text, '\n');
  row.text = std::move(text);
  row.starts_with_hash = rows.text().starts_with('#') && !missing.has_word(rows[0]);
  row.starts_with_quote = rows.text().starts_with('"');
  row.quotes_all = std::cmp_greater_equal(std::ranges::count(rows.text(), '"'), 2 * rows.size());
}

/// Rows with numbers count first, since titles have few, and then all that might not be comments.
std::size_t usual_width(const std::vector<SampleRow>& rows) {
  std::map<std::size_t, std::array<std::int64_t, 4>> votes;
  for (const SampleRow& row : rows) {
    auto& vote = votes[row.cells.size()];
    const bool has_numbers = row.count(Cell::number) > 0;
    if (has_numbers && !row.starts_with_hash && vote[0]++ == 0) vote[3] = -row.line;
    if (vote[0] == 0) vote[3] = std::ssize(row.cells);
    vote[1] += row.starts_with_hash ? 0 : 1;
    vote[2] += 1;
  }
  return votes.empty()
             ? 0
             : std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

/// Fills the rows of data up to the widest of them and of the row above, which may be their header.
void pad_rows(std::vector<SampleRow>& rows) {
  auto first = std::ranges::find_if(
      rows, [](const SampleRow& row) { return !row.starts_with_hash && row.count(Cell::number) > 0; });
  if (first == rows.end()) first = rows.begin();
  std::size_t width = 0;
  for (const SampleRow& row :
       std::span(first != rows.begin() && !first->follows_blank ? first - 1 : first, rows.end()))
    width = std::max(width, row.starts_with_hash ? 0 : row.cells.size());
  // One very wide row must not multiply the sample's memory.
  const auto most_padded = static_cast<std::ptrdiff_t>(most_cells / std::max<std::size_t>(width, 1) + 2);
  if (rows.end() - first > most_padded) rows.erase(first + most_padded, rows.end());
  for (SampleRow& row : std::span(first, rows.end())) {
    if (row.starts_with_hash) continue;
    row.cells.resize(width);
    row.kinds.resize(width, Cell::empty);
  }
}

/// How well a delimiter suits the table.
struct Fit {
  explicit Fit(const Sample& sample) {
    for (const SampleRow& row : sample.rows) {
      split_rows += row.cells.size() > 1 ? 1 : 0;
      words += row.count(Cell::word);
      if (row.cells.size() != sample.width) continue;
      ++even_rows;
      for (std::size_t at = 0; at < sample.width; ++at)
        has_commas_in_words |= row.kinds[at] == Cell::word && row.cells[at].find(',') != std::string::npos;
      if (row.count(Cell::number) > 0) ++(row.count(Cell::word) > 0 ? mixed_rows : numeric_rows);
      for (std::size_t at = 0; at < sample.width; ++at)
        numeric_bytes += row.kinds[at] == Cell::number ? row.cells[at].size() : 0;
    }
  }

  std::size_t split_rows = 0;
  std::size_t words = 0;
  std::size_t even_rows = 0;
  std::size_t numeric_rows = 0;
  std::size_t mixed_rows = 0;
  std::size_t numeric_bytes = 0;
  bool has_commas_in_words = false;
};

/// Numbers take the delimiter that leaves fewest words; labels a mark that parts most lines, or else spaces.
Sample for_ragged_lines(std::vector<Sample> marked, Sample spaced, bool as_labels) {
  Sample* best = &spaced;
  for (Sample& sample : boost::adaptors::reverse(marked)) {
    const Fit fit(sample);
    const bool wins = as_labels ? fit.split_rows * (best == &spaced ? 2 : 1) >= Fit(*best).split_rows
                                : fit.words <= Fit(*best).words;
    if (wins && fit.split_rows > 0) best = &sample;
  }
  return std::move(*best);
}

/// Text has spaces too, so they part cells only on good evidence.
bool spaces_win(const Sample& spaced, const Sample* marked, bool expects_marks, const LoadOptions& options) {
  if (spaced.width < 2) return false;
  const Fit fit(spaced);
  const bool is_all_numbers = fit.numeric_rows > 3 * fit.mixed_rows;
  if (marked != nullptr) {
    const Fit rival(*marked);
    const bool commas_are_decimal = marked->delimiter == ',' && !fit.has_commas_in_words &&
                                    fit.even_rows >= rival.even_rows + (expects_marks ? 1 : 0);
    return (is_all_numbers || commas_are_decimal) && fit.numeric_bytes > rival.numeric_bytes;
  }
  if (expects_marks) return is_all_numbers;
  const bool names_columns = options.column || !options.columns.empty();
  return fit.numeric_bytes > 0 || (names_columns && fit.even_rows == spaced.rows.size());
}

void check_is_text(const InputFile& file, std::string_view text) {
  constexpr std::size_t start = 16;
  const std::size_t first_zero = text.find('\0');
  if (const auto format =
          first_zero != std::string_view::npos && !is_gzipped(file) ? foreign_format(file) : std::nullopt)
    refuse("{} is no table of text, but {}; {}", file.name(), format->title, format->remedy);
  if (first_zero < start || text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    refuse(
        "{} is not UTF-8 text; if it is UTF-16, give the input \"encoding\": \"utf-16\", and if it holds raw "
        "values, "
        "a \"dtype\" and a \"shape\"",
        file.name());
  }
}

}  // namespace

std::size_t SampleRow::count(Cell kind) const { return std::ranges::count(kinds, kind); }

std::size_t SampleRow::used_width() const {
  std::size_t width = kinds.size();
  while (width > 0 && kinds[width - 1] == Cell::empty) --width;
  return width;
}

Piece read_head(const InputFile& file, LoadOptions& options, std::int64_t last_line) {
  TextFile text(file, options.encoding, options.skip_rows.value_or(0), last_line);
  Piece head;
  for (std::size_t rows = 0; rows < fewest_rows && head.text.size() < longest_row;) {
    const Piece piece = text.next();
    if (head.lines == 0) head.first_line = piece.first_line;
    if (piece.lines == 0) break;
    head.text += piece.text;
    head.lines += piece.lines;
    for (std::string_view rest = piece.text; !rest.empty() && rows < fewest_rows;) {
      const std::string_view line = take_line(rest);
      rows += line.empty() || line.starts_with('#') ? 0 : 1;
    }
  }
  check_is_text(file, head.text);

  std::string_view rest = head.text;
  std::string_view hint = take_line(rest);
  if (hint.starts_with('"')) hint.remove_prefix(1);
  if (hint.size() > 4 && boost::istarts_with(hint, "sep=", std::locale::classic())) {
    options.delimiter = options.delimiter.value_or(hint[4]);
    head = {std::string(rest), head.first_line + 1, head.lines - 1};
  }
  return head;
}

Sample sample_of(const Piece& head, char delimiter, const LoadOptions& options) {
  Sample sample{delimiter};
  SampleRow row;
  std::size_t cells = 0;
  Rows rows(head, delimiter);
  const MissingCells missing(options.missing);
  while (sample.rows.size() < most_rows &&
         cells < (sample.rows.size() < fewest_rows ? most_cells : enough_cells) && rows.next()) {
    if (rows.is_comment()) row.comment_above = rows.text();
    row.follows_blank |= rows.is_blank();
    if (rows.is_blank() && rows.size() > 1 && sample.rows.empty() && sample.empty_row_line == 0)
      sample.empty_row_line = rows.line();
    if (rows.is_blank()) continue;
    fill(row, rows, options, missing);
    cells += rows.size();
    sample.rows.push_back(std::exchange(row, {}));
  }
  if (rows.fault() != Rows::Fault::none) sample.bad_quote_line = rows.line();
  if (options.short_rows) pad_rows(sample.rows);
  sample.width = usual_width(sample.rows);
  return sample;
}

Sample best_sample(const InputFile& file, const Piece& head, const LoadOptions& options, bool as_labels) {
  if (options.delimiter) return sample_of(head, *options.delimiter, options);
  const bool commas_are_decimal = options.decimal == ',' && head.text.find("\",") == std::string::npos &&
                                  head.text.find(",\"") == std::string::npos;
  std::vector<Sample> marked;
  for (const char mark : {'\t', ';', ',', '|'}) {
    if (head.text.find(mark) != std::string::npos && !(mark == ',' && commas_are_decimal))
      marked.push_back(sample_of(head, mark, options));
  }
  const std::string ending = (is_gzipped(file) ? file.path().stem() : file.path()).extension();
  const bool expects_marks = boost::iends_with(ending, "sv", std::locale::classic());
  if (options.ragged)
    return for_ragged_lines(std::move(marked),
                            sample_of(head, expects_marks && as_labels ? no_delimiter : ' ', options),
                            as_labels);

  std::erase_if(marked, [](const Sample& sample) { return sample.width < 2; });
  const auto best = std::ranges::max_element(marked, {}, [&](const Sample& sample) {
    const Fit fit(sample);
    // Padded rows are even under any delimiter.
    return options.short_rows ? std::pair(fit.numeric_bytes, fit.words)
                              : std::pair(fit.even_rows, fit.numeric_bytes);
  });
  Sample spaced = sample_of(head, ' ', options);
  if (spaces_win(spaced, marked.empty() ? nullptr : &*best, expects_marks, options)) return spaced;
  return marked.empty() ? sample_of(head, no_delimiter, options) : std::move(*best);
}

std::optional<Notation> notation_shown(std::string_view cell, char delimiter) {
  const auto suits = [&](char decimal) {
    std::complex<double> value;
    return read_cell(cell, {decimal, true}, value) == Cell::number;
  };
  if (suits('.') != suits(',')) return Notation{suits('.') ? '.' : ',', true};
  // Semicolons are there to leave the comma to the numbers.
  if (delimiter == ';' && suits(',') && cell.find(',') != std::string_view::npos) return Notation{',', false};
  return std::nullopt;
}

}  // namespace tilecl::detail::table
