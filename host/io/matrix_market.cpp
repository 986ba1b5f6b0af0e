#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <complex>
#include <cstring>
#include <sstream>
#include <utility>

#include "host/array/engine.hpp"
#include "host/array/shape.hpp"
#include "host/io/loading.hpp"
#include "host/io/table/cells.hpp"
#include "host/io/table/text_file.hpp"

namespace tilecl::detail {
namespace {

/// The words of a file that are not in comments.
class Words {
 public:
  explicit Words(const SharedFile& file) : file_(file), text_(*file, {}) {}

  std::string_view first_line() { return next_line() ? std::exchange(line_, {}) : ""; }

  /// Empty at the end.
  std::string_view next() {
    constexpr std::string_view spaces = " \t";
    while (true) {
      line_.remove_prefix(std::min(line_.find_first_not_of(spaces), line_.size()));
      if (!line_.empty() && line_[0] != '%') break;
      if (!next_line()) return {};
    }
    const std::string_view word = line_.substr(0, line_.find_first_of(spaces));
    line_.remove_prefix(word.size());
    return word;
  }

  template <class T>
  T number() {
    const std::string_view word = next();
    if (word.empty()) refuse("{} is truncated: it has fewer numbers than its size asks for", file_->name());
    T value{};
    const table::Cell cell = table::read_cell(word, {}, value);
    if (cell != table::Cell::number && !(cell == table::Cell::missing && std::is_floating_point_v<T>))
      refuse("{}, line {}: '{:.40}' is not the number that belongs there", file_->name(), line_number_, word);
    return value;
  }

 private:
  bool next_line() {
    if (rest_.empty()) rest_ = piece_ = text_.next().text;
    if (rest_.empty()) return false;
    line_ = table::take_line(rest_);
    ++line_number_;
    return true;
  }

  SharedFile file_;
  table::TextFile text_;
  std::string piece_;
  std::string_view rest_;
  std::string_view line_;
  std::int64_t line_number_ = 0;
};

class DenseMatrix {
 public:
  explicit DenseMatrix(const SharedFile& file) : words_(file) {
    std::istringstream banner(boost::to_lower_copy(std::string(words_.first_line()), std::locale::classic()));
    std::array<std::string, 4> kind;
    banner >> kind[0] >> kind[1] >> kind[2] >> kind[3] >> symmetry_;
    const std::string& name = file->name();
    if (kind[0] != "%%matrixmarket" || kind[1] != "matrix")
      refuse("{} does not start with '%%MatrixMarket matrix'", name);
    if (kind[2] == "coordinate")
      refuse("{} holds a sparse matrix; only the dense 'array' form can be read", name);
    if (kind[2] != "array" ||
        !is_among(kind[3], {"real", "double", "integer", "unsigned-integer", "complex"}) ||
        !is_among(symmetry_, {"general", "symmetric", "skew-symmetric", "hermitian"})) {
      refuse("{}: '{:.20} {:.20} {:.20}' is no kind of Matrix Market file", name, kind[2], kind[3],
             symmetry_);
    }
    items_ = {name,
              {kind[3] == "complex" ? DType::complex128 : DType::float64},
              {words_.number<std::int64_t>(), words_.number<std::int64_t>()},
              true};
    check_shape(name, items_.shape);
    if (!is_general() && items_.shape[0] != items_.shape[1])
      refuse("{} is {}, but not square", name, symmetry_);
    // A number takes two bytes, and may stand for two items.
    if (static_cast<std::uint64_t>(count_items(items_.shape)) > file->size())
      refuse("{} is truncated: {} bytes cannot hold the shape {}", name, file->size(),
             shape_text(items_.shape));
  }

  const Items& items() const { return items_; }

  void decode(const runtime::Drain& drain) {
    items_.format.dtype == DType::float64 ? decode_as<double>(drain) : decode_as<std::complex<double>>(drain);
    if (!words_.next().empty()) refuse("{} has more numbers than its size asks for", items_.name);
  }

 private:
  static bool is_among(const std::string& word, std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
  }

  bool is_general() const { return symmetry_ == "general"; }

  void read(double& item) { item = words_.number<double>(); }
  void read(std::complex<double>& item) { item = {words_.number<double>(), words_.number<double>()}; }

  double mirrored(double item) const { return symmetry_ == "skew-symmetric" ? 0 - item : item; }
  std::complex<double> mirrored(std::complex<double> item) const {
    return symmetry_ == "hermitian" ? std::conj(item)
                                    : std::complex(mirrored(item.real()), mirrored(item.imag()));
  }

  /// A symmetric matrix gives each column from the diagonal down, and is held whole.
  template <class T>
  void decode_as(const runtime::Drain& drain) {
    const std::int64_t rows = items_.shape[0];
    std::vector<T> held(is_general() ? rows : rows * rows);
    for (std::int64_t column = 0; column < items_.shape[1]; ++column) {
      const std::span<T> items = std::span(held).subspan(is_general() ? 0 : column * rows, rows);
      const std::int64_t first = is_general() ? 0 : column + (symmetry_ == "skew-symmetric" ? 1 : 0);
      for (std::int64_t row = first; row < rows; ++row) {
        read(items[row]);
        if (!is_general() && row > column) held[row * rows + column] = mirrored(items[row]);
      }
      drain(column * items.size_bytes(), std::as_bytes(items));
    }
  }

  Words words_;
  std::string symmetry_;
  Items items_;
};

}  // namespace

std::vector<Items> read_matrix_market(const SharedFile& file, const Loading& loading) {
  Items items = DenseMatrix(file).items();
  items.bytes = loading.decoded(items.byte_count(),
                                [file](const runtime::Drain& drain) { DenseMatrix(file).decode(drain); });
  return {items};
}

}  // namespace tilecl::detail
