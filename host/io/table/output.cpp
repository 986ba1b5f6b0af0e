#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "host/core/convert.hpp"
#include "host/core/shape.hpp"
#include "host/graph/node.hpp"
#include "host/io/item_text.hpp"
#include "host/io/libraries/csv.hpp"
#include "host/io/table/labels.hpp"
#include "host/io/table/rows.hpp"
#include "host/io/writers.hpp"

namespace tilecl::detail {
namespace {

std::int64_t width_of(const Array& x) { return x.ndim() == 2 ? x.shape()[1] : 1; }

class TableWriter {
 public:
  TableWriter(const Saved& saved, const runtime::File& file)
      : items_(saved.items),
        options_(saved.options),
        dtype_(items_.dtype() == DType::boolean ? DType::uint8 : items_.dtype()),
        delimiter_(1, options_.delimiter.value_or(
                          boost::iends_with(file.name(), ".tsv", std::locale::classic()) ? '\t' : ',')),
        name_(file.name()),
        out_(file) {
    if (!options_.labels) return;
    if (dtype_ != DType::int32 && width_of(items_) == 1 && items_.size() == std::ssize(*options_.labels))
      is_unused_.assign(options_.labels->size(), true);
    labels_.reserve(options_.labels->size());
    for (const std::string& label : *options_.labels) labels_.push_back(quoted(table::as_written(label)));
  }

  void write() {
    for (const std::string& name : options_.columns) {
      out_.add(quoted(name.find_first_of("=+-@") == 0 ? table::as_written(name) : name));
      out_.add(&name == &options_.columns.back() ? "\n" : delimiter_);
    }
    const std::size_t row_bytes = width_of(items_) * size_of(dtype_);
    in_order(items_, dtype_, width_of(items_), [&](std::span<const std::byte> bytes) {
      for (std::size_t at = 0; at < bytes.size(); at += row_bytes) {
        prefetch_label(bytes.subspan(at), row_bytes);
        options_.ragged ? add_pair(&bytes[at]) : add_row(bytes.subspan(at, row_bytes));
      }
    });
    if (options_.ragged && items_.size() > 0) out_.add("\n");
    out_.flush();
    if (std::ranges::count(is_unused_, true) > 0) {
      engine_of(items_)->notice(fmt::format(
          R"({} may hold a count for each label, but "labels" turns its numbers into text; if so, leave "labels" out)",
          name_));
    }
  }

 private:
  /// Whatever a reader might cut, trim or take for a comment goes in quotes.
  std::string quoted(const std::string& text) const {
    const bool is_plain = !text.empty() &&
                          text.find_first_of("\"\r\n\t,;|" + delimiter_) == std::string::npos &&
                          text.find_first_of("# ") != 0 && !text.ends_with(' ');
    if (is_plain) return text;
    std::string cell(csv_write(nullptr, 0, text.data(), text.size()), '\0');
    csv_write(cell.data(), cell.size(), text.data(), text.size());
    return cell;
  }

  /// Negative if it is no whole number.
  std::int64_t whole(const std::byte* item) const {
    Scalar value{dtype_};
    std::copy_n(item, size_of(dtype_), value.bytes.begin());
    const auto number = as<double>(number_of(value));
    return number == std::trunc(number) && std::abs(number) < 0x1p53 ? static_cast<std::int64_t>(number) : -1;
  }

  /// That of a later row's last cell: among millions of labels, waiting for each would take most of the time.
  void prefetch_label(std::span<const std::byte> rows, std::size_t row_bytes) const {
    const std::size_t end = 16 * row_bytes;
    if (!options_.labels || end > rows.size()) return;
    const std::int64_t code = whole(&rows[end - size_of(dtype_)]);
    if (code >= 0 && code < std::ssize(labels_)) __builtin_prefetch(&labels_[code]);
  }

  void add_cell(const std::byte* item) {
    if (!options_.labels) return out_.add(item_text(item, dtype_, Style::text));
    const std::int64_t code = whole(item);
    if (code < 0 || code >= std::ssize(labels_))
      refuse(
          R"({} is no code of the {} labels; "labels" turns every item into text, so write other numbers to an output of their own)",
          item_text(item, dtype_, Style::text), labels_.size());
    if (!is_unused_.empty()) is_unused_[code] = false;
    out_.add(labels_[code]);
  }

  bool is_empty_label(const std::byte* item) const {
    return options_.labels && labels_[whole(item)] == R"("")";
  }

  void add_row(std::span<const std::byte> row) {
    bool is_blank = row.size() > size_of(dtype_);
    for (std::size_t at = 0; at < row.size(); at += size_of(dtype_)) {
      if (at > 0) out_.add(delimiter_);
      add_cell(&row[at]);
      is_blank = is_blank && is_empty_label(&row[at]);
    }
    if (is_blank)
      refuse(
          "a row of only empty labels would be read back as no row; rename that label, or write the codes");
    out_.add("\n");
  }

  void add_pair(const std::byte* pair) {
    const std::int64_t index = whole(pair);
    if (index < line_ || index > INT32_MAX) {
      refuse(
          "ragged lines need whole line indexes from 0 to the limit of 2**31 that never fall, but {} follows "
          "{}; sort the rows by them",
          item_text(pair, dtype_, Style::text), line_);
    }
    if (index == line_ && has_started_) out_.add(delimiter_);
    for (; line_ < index; ++line_) out_.add("\n");
    has_started_ = true;
    add_cell(pair + size_of(dtype_));
    if (is_empty_label(pair + size_of(dtype_)))
      refuse("an empty label in a ragged line would be read back as no field; rename it, or write the codes");
  }

  const Array& items_;
  const SaveOptions& options_;
  DType dtype_;
  std::string delimiter_;
  std::string name_;
  Appender out_;
  std::vector<std::string> labels_;
  /// For a column with one item for each label. Unless it orders them all, it is likely to count them.
  std::vector<bool> is_unused_;
  std::int64_t line_ = 0;
  bool has_started_ = false;
};

}  // namespace

void check_table(const Saved& saved, const std::filesystem::path& path) {
  const Array& x = saved.items;
  const SaveOptions& options = saved.options;
  if (x.ndim() > 2)
    refuse("a table has rows and columns, not the shape {}; reshape it, or write a .npy",
           shape_text(x.shape()));
  if (options.delimiter) table::check_delimiter(*options.delimiter);
  if (options.ragged && width_of(x) != 2)
    refuse("ragged lines are written from n x 2 items (line index, field), not the shape {}",
           shape_text(x.shape()));
  if (!options.ragged && !options.columns.empty() && std::ssize(options.columns) != width_of(x))
    refuse("\"columns\" has {} names, but the shape {} has {} columns", options.columns.size(),
           shape_text(x.shape()), width_of(x));
  if ((options.labels || options.ragged) && kind_of(x.dtype()) == Kind::complex)
    refuse("codes and line indexes are not {}", name_of(x.dtype()));
  // Codes are int32 until they are joined with other numbers.
  if (options.labels && !options.ragged && width_of(x) > 1 &&
      (x.dtype() != DType::int32 || width_of(x) > saved.code_columns)) {
    engine_of(x)->notice(fmt::format(
        R"({}: "labels" turns all {} columns into text; if one holds counts or other numbers, write it to an output of its own)",
        path.string(), width_of(x)));
  }
}

void write_table(const Saved& saved, const runtime::File& file) { TableWriter(saved, file).write(); }

}  // namespace tilecl::detail
