#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/reshape.hpp>

#include "host/graph/node.hpp"
#include "host/io/matrix_market/text.hpp"

namespace tilecl::detail {
namespace {

using matrix_market::Symmetry;
using matrix_market::Text;

/// A line of items that are appended one at a time, in host memory or a spill file.
class Appended {
 public:
  Appended(Engine& engine, DType dtype, std::int64_t count)
      : dtype_(dtype), count_(count), store_(engine.host_memory().allocate(count * size_of(dtype))) {}

  void add(const void* item) {
    constexpr std::size_t piece_bytes = 1 << 16;
    piece_.insert(piece_.end(), static_cast<const std::byte*>(item),
                  static_cast<const std::byte*>(item) + size_of(dtype_));
    if (piece_.size() >= piece_bytes) flush();
  }

  Array finish(const Context& context) {
    flush();
    return array_of(context, {.format = {dtype_}, .shape = {count_}, .bytes = store_}, dtype_);
  }

 private:
  void flush() {
    store_->write(written_, piece_);
    written_ += piece_.size();
    piece_.clear();
  }

  DType dtype_;
  std::int64_t count_;
  std::shared_ptr<runtime::WritableStore> store_;
  std::uint64_t written_ = 0;
  std::vector<std::byte> piece_;
};

/// From 0.
std::int64_t read_index(Text& text, std::string_view what, std::int64_t extent) {
  const std::int64_t index = text.integer();
  if (index < 1 || index > extent)
    text.refuse_line(
        fmt::format("the {0} {1} is out of range; {0}s count from 1 to {2}", what, index, extent));
  return index - 1;
}

struct Triplets {
  Array values;
  Array rows;
  Array columns;
};

Triplets read_triplets(const Context& context, Text& text) {
  Engine& engine = *engine_of(context);
  Appended values(engine, text.dtype(), text.entries());
  Appended rows(engine, DType::int64, text.entries());
  Appended columns(engine, DType::int64, text.entries());
  std::array<bool, 2> has_triangle{};
  ProgressReporter::Pass progress(engine.progress(), text.entries());
  for (std::int64_t entry = 0; entry < text.entries(); ++entry) {
    constexpr std::int64_t interval = 1 << 16;
    if (entry % interval == 0) progress.start_tile(std::min(interval, text.entries() - entry));
    text.start_line();
    const std::int64_t row = read_index(text, "row", text.shape()[0]);
    const std::int64_t column = read_index(text, "column", text.shape()[1]);
    const Scalar value = text.value();
    text.end_line();
    if (row != column) has_triangle.at(row < column ? 1 : 0) = true;
    if (text.symmetry() != Symmetry::general && has_triangle[0] && has_triangle[1])
      text.refuse_line(
          "a file with a symmetry holds one triangle, but this has entries in both; if they are all there, "
          "call it 'general'");
    if (text.symmetry() == Symmetry::skew && row == column && as<bool>(number_of(value)))
      text.refuse_line("a skew-symmetric matrix has only zeros on its diagonal");
    rows.add(&row);
    columns.add(&column);
    values.add(value.bytes.data());
  }
  return {values.finish(context), rows.finish(context), columns.finish(context)};
}

Triplets with_mirror_image(const Triplets& given, Symmetry symmetry) {
  const Array is_off_diagonal = given.rows != given.columns;
  const Array values = given.values[is_off_diagonal];
  const bool conjugates = symmetry == Symmetry::hermitian && kind_of(values.dtype()) == Kind::complex;
  return {concatenate({given.values, symmetry == Symmetry::skew ? -values
                                     : conjugates               ? conj(values)
                                                                : values}),
          concatenate({given.rows, given.columns[is_off_diagonal]}),
          concatenate({given.columns, given.rows[is_off_diagonal]})};
}

}  // namespace

std::optional<Sparse> read_coordinates(const Context& context, const SharedFile& file,
                                       const LoadOptions& options) {
  Engine& engine = *engine_of(context);
  Text text(file, engine, options);
  if (!text.is_sparse()) return std::nullopt;
  const Array none = zeros(context, {0}, DType::int64);
  Triplets all{zeros(context, {0}, text.dtype()), none, none};
  if (!engine.is_dry()) {
    if (text.entries() > 0) all = read_triplets(context, text);
    text.end_file();
    if (text.symmetry() != Symmetry::general) all = with_mirror_image(all, text.symmetry());
  }
  return sparse(all.values, all.rows, all.columns, text.shape());
}

}  // namespace tilecl::detail
