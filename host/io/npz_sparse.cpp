#include <algorithm>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/reshape.hpp>
#include <tilecl/select.hpp>

#include "host/core/convert.hpp"
#include "host/core/shape.hpp"
#include "host/graph/node.hpp"
#include "host/io/loading.hpp"

namespace tilecl::detail {
namespace {

/// The members that SciPy's save_npz writes.
class SparseArchive {
 public:
  SparseArchive(const Context& context, const SharedFile& file, std::optional<DType> dtype)
      : context_(context), file_(file), dtype_(dtype) {}

  Sparse read(bool has_coords) const {
    const std::string format = text_of("format");
    const Shape shape = matrix_shape();
    const Array data = array_of(context_, member({.key = "data"}), dtype_);
    if (engine_of(context_)->is_dry()) {
      const Array none = zeros(context_, {0}, DType::int64);
      return sparse(zeros(context_, {0}, data.dtype()), none, none, shape);
    }
    if (format == "csr") return matrix(data, owners(shape[0], data), indexes("indices", 1), shape);
    if (format == "csc") return matrix(data, indexes("indices", 1), owners(shape[1], data), shape);
    if (format == "bsr") return from_blocks(data, shape);
    if (format == "dia") return from_diagonals(data, shape);
    if (format != "coo") damaged(fmt::format("its format is '{:.10}'", format));
    if (!has_coords) return matrix(data, indexes("row", 1), indexes("col", 1), shape);
    const Array coords = indexes("coords", 2);
    if (coords.shape()[0] != 2) damaged("'coords' has other than 2 rows");
    return matrix(data, coords[0], coords[1], shape);
  }

 private:
  [[noreturn]] void damaged(std::string_view fault) const {
    refuse(R"({} is no sparse matrix as save_npz writes: {}; save it again, or read one member by its "key")",
           file_->name(), fault);
  }

  /// As in a stack, it is decoded only when it is read, and then also for a dry engine.
  std::vector<std::byte> small_member(const LoadOptions& options, Items& items) const {
    constexpr std::uint64_t most_bytes = 64;
    items = read_npz(file_, {*engine_of(context_), options, true})[0];
    if (items.byte_count() > most_bytes) damaged(fmt::format("'{}' is too long", options.key));
    std::vector<std::byte> bytes(items.byte_count());
    if (!bytes.empty()) items.bytes->read(0, bytes);
    items.format.to_host_order(bytes);
    return bytes;
  }

  Items member(const LoadOptions& options) const {
    return read_npz(file_, {*engine_of(context_), options})[0];
  }

  std::string text_of(const std::string& key) const {
    Items items;
    std::string text;
    for (const std::byte letter : small_member({.key = key, .records = true}, items)) {
      if (letter != std::byte{0}) text += static_cast<char>(letter);
    }
    return text;
  }

  Shape matrix_shape() const {
    Items items;
    const std::vector<std::byte> bytes = small_member({.key = "shape"}, items);
    if (items.shape != Shape{2} || kind_of(items.format.dtype) != Kind::integer)
      refuse("{} holds a sparse array of other than two axes; reshape it to a matrix before saving",
             file_->name());
    Shape shape(2);
    convert(bytes.data(), items.format.dtype, reinterpret_cast<std::byte*>(shape.data()), DType::int64, 2);
    if (shape[0] < 0 || shape[1] < 0) damaged("its shape is negative");
    return shape;
  }

  Array indexes(const std::string& key, std::size_t axes) const {
    const Items items = member({.key = key});
    if (items.shape.size() != axes || kind_of(items.format.dtype) != Kind::integer)
      damaged(
          fmt::format("'{}' is {} of shape {}", key, name_of(items.format.dtype), shape_text(items.shape)));
    return array_of(context_, items, DType::int64);
  }

  /// The compressed line to which each entry belongs.
  Array owners(std::int64_t lines, const Array& data) const {
    const Array starts = indexes("indptr", 1);
    if (data.ndim() == 0 || starts.size() - 1 != lines) damaged("'indptr' does not suit its shape");
    const Array lengths = starts[Slice{1}] - starts[Slice{0, -1}];
    if (starts[0].item<std::int64_t>() != 0 || starts[lines].item<std::int64_t>() != data.shape()[0] ||
        any(starts < 0).item<bool>() || any(lengths < 0).item<bool>())
      damaged("'indptr' does not rise from 0 to the count of entries");
    return repeat(arange(context_, lines, DType::int64), lengths);
  }

  Sparse matrix(const Array& data, const Array& rows, const Array& columns, const Shape& shape) const {
    return at_place(file_->name(), [&] { return sparse(data, rows, columns, shape); });
  }

  Sparse from_blocks(const Array& data, const Shape& shape) const {
    if (data.ndim() != 3 || data.shape()[1] == 0 || data.shape()[2] == 0) damaged("'data' holds no blocks");
    const std::int64_t height = data.shape()[1];
    const std::int64_t width = data.shape()[2];
    const Array block_columns = indexes("indices", 1);
    if (block_columns.size() != data.shape()[0]) damaged("'indices' and 'data' differ in length");
    const Array entry = arange(context_, data.size(), DType::int64);
    const Array block = floor_divide(entry, height * width);
    return matrix(reshape(data, {data.size()}),
                  owners(shape[0] / height, data)[block] * height + floor_divide(entry, width) % height,
                  block_columns[block] * width + entry % width, shape);
  }

  Sparse from_diagonals(const Array& data, const Shape& shape) const {
    const Array offsets = indexes("offsets", 1);
    if (data.ndim() != 2 || offsets.size() != data.shape()[0])
      damaged("'offsets' and 'data' differ in length");
    const std::int64_t length = std::max<std::int64_t>(data.shape()[1], 1);
    const Array entry = arange(context_, data.size(), DType::int64);
    const Array values = reshape(data, {data.size()});
    const Array columns = entry % length;
    const Array rows = columns - offsets[floor_divide(entry, length)];
    const Array is_kept = (rows >= 0) & (rows < shape[0]) & (columns < shape[1]) & (values != 0);
    return matrix(values[is_kept], rows[is_kept], columns[is_kept], shape);
  }

  const Context& context_;
  const SharedFile& file_;
  std::optional<DType> dtype_;
};

}  // namespace

std::optional<Sparse> read_sparse_npz(const Context& context, const SharedFile& file,
                                      const LoadOptions& options) {
  const std::vector<std::string> keys = npz_keys(file);
  const auto has = [&](std::string_view key) { return std::ranges::count(keys, key) > 0; };
  if (!has("format") || !has("shape") || !has("data") ||
      !(has("indptr") || has("row") || has("coords") || has("offsets")))
    return std::nullopt;
  return SparseArchive(context, file, options.dtype).read(has("coords"));
}

}  // namespace tilecl::detail
