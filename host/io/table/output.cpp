#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <deque>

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

constexpr std::string_view for_numbers =
    R"(for counts or other numbers beside labels, save a tuple of columns, and give "labels" as a list with null for those)";

std::int64_t width_of(const Array& x) { return x.ndim() == 2 ? x.shape()[1] : 1; }

std::int64_t width_of(const Saved& saved) {
  return saved.columns.empty() ? width_of(saved.items) : std::ssize(saved.columns);
}

/// How the cells of a column are written.
struct CellFormat {
  DType dtype;
  const std::vector<std::string>* labels = nullptr;  ///< As cells.
};

class TableWriter {
 public:
  TableWriter(const Saved& saved, const runtime::File& file)
      : saved_(saved),
        items_(saved.items),
        options_(saved.options),
        width_(width_of(saved)),
        delimiter_(1, options_.delimiter.value_or(
                          boost::iends_with(file.name(), ".tsv", std::locale::classic()) ? '\t' : ',')),
        name_(file.name()),
        out_(file) {
    const auto* shared_labels = cells_for(options_.labels);
    const bool is_uniform = saved.columns.empty() && options_.column_labels.empty();
    for (std::size_t column = 0; column < (is_uniform ? 1 : width_); ++column) {
      const DType dtype = (saved.columns.empty() ? items_ : saved.columns[column]).dtype();
      formats_.push_back(
          {dtype == DType::boolean ? DType::uint8 : dtype,
           options_.column_labels.empty() ? shared_labels : cells_for(options_.column_labels[column])});
    }
    if (options_.labels && items_.dtype() != DType::int32 && width_ == 1 &&
        items_.size() == std::ssize(*options_.labels))
      is_unused_.assign(options_.labels->size(), true);
  }

  void write() {
    for (const std::string& name : options_.columns) {
      out_.add(quoted(name.find_first_of("=+-@") == 0 ? table::as_written(name) : name));
      out_.add(&name == &options_.columns.back() ? "\n" : delimiter_);
    }
    saved_.columns.empty() ? add_items() : add_columns();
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

  const std::vector<std::string>* cells_for(const std::optional<std::vector<std::string>>& labels) {
    if (!labels) return nullptr;
    std::vector<std::string>& cells = label_cells_.emplace_back();
    cells.reserve(labels->size());
    for (const std::string& label : *labels) cells.push_back(quoted(table::as_written(label)));
    return &cells;
  }

  const CellFormat& format_of(std::size_t column) const { return formats_[formats_.size() > 1 ? column : 0]; }

  void add_items() {
    const std::size_t item_bytes = size_of(formats_[0].dtype);
    const std::size_t row_bytes = width_ * item_bytes;
    in_order(items_, formats_[0].dtype, width_of(items_), [&](std::span<const std::byte> bytes) {
      for (std::size_t at = 0; at < bytes.size(); at += row_bytes) {
        prefetch_label(bytes.subspan(at), row_bytes, format_of(width_ - 1));
        if (options_.ragged) {
          add_pair(&bytes[at]);
        } else {
          add_row([&](std::size_t column) { return &bytes[at + column * item_bytes]; });
        }
      }
    });
  }

  void add_columns() {
    const std::int64_t step = std::max<std::int64_t>((1 << 20) / std::ssize(saved_.columns), 1 << 12);
    Engine& engine = *engine_of(items_);
    engine.locked([&] {
      ProgressReporter::Pass progress(engine.progress(), items_.size());
      std::vector<std::vector<std::byte>> parts(width_);
      for (std::int64_t first = 0; first < items_.size(); first += step) {
        const std::int64_t rows = std::min(step, items_.size() - first);
        progress.start_tile(rows);
        for (std::size_t column = 0; column < width_; ++column) {
          parts[column].resize(rows * size_of(formats_[column].dtype));
          saved_.columns[column][Slice{first, first + rows}].read(formats_[column].dtype, parts[column]);
        }
        for (std::int64_t row = 0; row < rows; ++row)
          add_row([&](std::size_t column) { return &parts[column][row * size_of(formats_[column].dtype)]; });
      }
    });
  }

  /// Negative if it is no whole number.
  static std::int64_t whole(const std::byte* item, DType dtype) {
    Scalar value{dtype};
    std::copy_n(item, size_of(dtype), value.bytes.begin());
    const auto number = as<double>(number_of(value));
    return number == std::trunc(number) && std::abs(number) < 0x1p53 ? static_cast<std::int64_t>(number) : -1;
  }

  /// That of a later row's last cell: among millions of labels, waiting for each would take most of the time.
  static void prefetch_label(std::span<const std::byte> rows, std::size_t row_bytes,
                             const CellFormat& format) {
    const std::size_t end = 16 * row_bytes;
    if (format.labels == nullptr || end > rows.size()) return;
    const std::int64_t code = whole(&rows[end - size_of(format.dtype)], format.dtype);
    if (code >= 0 && code < std::ssize(*format.labels)) __builtin_prefetch(&(*format.labels)[code]);
  }

  /// Returns whether it is an empty label.
  bool add_cell(const std::byte* item, const CellFormat& format) {
    if (format.labels == nullptr) {
      out_.add(item_text(item, format.dtype, Style::text));
      return false;
    }
    const std::int64_t code = whole(item, format.dtype);
    if (code < 0 || code >= std::ssize(*format.labels))
      refuse(R"({} is no code of the {} labels, which turn every item of their columns into text; {})",
             item_text(item, format.dtype, Style::text), format.labels->size(), for_numbers);
    if (!is_unused_.empty()) is_unused_[code] = false;
    out_.add((*format.labels)[code]);
    return (*format.labels)[code] == R"("")";
  }

  template <class ItemIn>
  void add_row(ItemIn item_in) {
    bool is_blank = width_ > 1;
    for (std::size_t column = 0; column < width_; ++column) {
      if (column > 0) out_.add(delimiter_);
      is_blank = add_cell(item_in(column), format_of(column)) && is_blank;
    }
    if (is_blank)
      refuse(
          "a row of only empty labels would be read back as no row; rename that label, or write the codes");
    out_.add("\n");
  }

  void add_pair(const std::byte* pair) {
    const std::int64_t index = whole(pair, formats_[0].dtype);
    if (index < line_ || index > INT32_MAX) {
      refuse(
          "ragged lines need whole line indexes from 0 to the limit of 2**31 that never fall, but {} follows "
          "{}; sort the rows by them",
          item_text(pair, formats_[0].dtype, Style::text), line_);
    }
    if (index == line_ && has_started_) out_.add(delimiter_);
    for (; line_ < index; ++line_) out_.add("\n");
    has_started_ = true;
    if (add_cell(pair + size_of(formats_[0].dtype), format_of(1)))
      refuse("an empty label in a ragged line would be read back as no field; rename it, or write the codes");
  }

  const Saved& saved_;
  const Array& items_;
  const SaveOptions& options_;
  std::size_t width_;
  std::string delimiter_;
  std::string name_;
  Appender out_;
  std::deque<std::vector<std::string>> label_cells_;
  std::vector<CellFormat> formats_;  ///< For each column, or one for all.
  /// For a column with one item for each label. Unless it orders them all, it is likely to count them.
  std::vector<bool> is_unused_;
  std::int64_t line_ = 0;
  bool has_started_ = false;
};

void check_labels(const Saved& saved) {
  const SaveOptions& options = saved.options;
  if (options.labels && !options.column_labels.empty())
    refuse("give either labels for all columns, or those of each");
  if (!options.column_labels.empty() && std::ssize(options.column_labels) != width_of(saved))
    refuse("\"labels\" has {} entries, but there are {} columns; write null for a column of numbers",
           options.column_labels.size(), width_of(saved));
  for (std::size_t column = 0; column < std::max(saved.columns.size(), options.column_labels.size());
       ++column) {
    const DType dtype = (saved.columns.empty() ? saved.items : saved.columns[column]).dtype();
    if (options.labels && saved.columns.size() > 1 && dtype != DType::int32)
      refuse(R"("labels" would turn column {}, of {}, into text; {})", column, name_of(dtype), for_numbers);
    if (!options.column_labels.empty() && options.column_labels[column] && kind_of(dtype) == Kind::complex)
      refuse("codes are not {}", name_of(dtype));
  }
}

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
  if (!options.ragged && !options.columns.empty() && std::ssize(options.columns) != width_of(saved))
    refuse("\"columns\" has {} names, but {} has {} columns", options.columns.size(),
           saved.columns.empty() ? "the shape " + shape_text(x.shape()) : "the tuple", width_of(saved));
  check_labels(saved);
  if ((options.labels || options.ragged) && kind_of(x.dtype()) == Kind::complex)
    refuse("codes and line indexes are not {}", name_of(x.dtype()));
  // Codes are int32 until they are joined with other numbers.
  if (options.labels && !options.ragged && width_of(saved) > 1 &&
      (x.dtype() != DType::int32 || width_of(saved) > saved.code_columns)) {
    engine_of(x)->notice(fmt::format(R"({}: "labels" turns all {} columns into text; {})", path.string(),
                                     width_of(saved), for_numbers));
  }
}

void write_table(const Saved& saved, const runtime::File& file) { TableWriter(saved, file).write(); }

}  // namespace tilecl::detail
