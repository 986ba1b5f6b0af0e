#include <cstring>

#include "host/engine/engine.hpp"
#include "host/io/matrix_market/text.hpp"

namespace tilecl::detail {
namespace {

using matrix_market::Symmetry;
using matrix_market::Text;

Scalar mirrored(const Scalar& item, Symmetry symmetry) {
  if (symmetry == Symmetry::symmetric) return item;
  if (!is_inexact(item.dtype)) {
    if (symmetry == Symmetry::hermitian) return item;
    return cast(scalar_of(0 - as<std::uint64_t>(number_of(item)), DType::uint64), item.dtype);
  }
  const auto number = as<std::complex<double>>(number_of(item));
  return cast(scalar_of(symmetry == Symmetry::skew ? std::complex(0.0) - number : std::conj(number),
                        DType::complex128),
              item.dtype);
}

/// A symmetric matrix gives each column from the diagonal down, and is held whole.
void decode(Text& text, const runtime::Sink& sink) {
  const std::int64_t rows = text.shape()[0];
  const std::int64_t bytes = item_bytes(text.dtype());
  const bool is_general = text.symmetry() == Symmetry::general;
  std::vector<std::byte> held((is_general ? rows : rows * rows) * bytes);
  for (std::int64_t column = 0; column < text.shape()[1]; ++column) {
    const auto items = std::span(held).subspan(is_general ? 0 : column * rows * bytes, rows * bytes);
    const std::int64_t first = is_general ? 0 : column + (text.symmetry() == Symmetry::skew ? 1 : 0);
    for (std::int64_t row = first; row < rows; ++row) {
      const Scalar item = text.value();
      std::memcpy(&items[row * bytes], item.bytes.data(), bytes);
      if (!is_general && row > column)
        std::memcpy(&held[(row * rows + column) * bytes], mirrored(item, text.symmetry()).bytes.data(),
                    bytes);
    }
    sink(column * items.size(), items);
  }
  text.end_file();
}

}  // namespace

std::vector<Items> read_matrix_market(const SharedFile& file, const Loading& loading) {
  const Text header(file, loading.engine, loading.options);
  if (header.is_sparse())
    refuse("{} holds a sparse matrix, which is no array and cannot be stacked; in C++, use load_sparse()",
           file->name());
  Items items{file->name(), {header.dtype()}, header.shape(), true};
  const LoadOptions options{.dtype = header.dtype(), .encoding = loading.options.encoding};
  items.bytes = loading.decoded(items.byte_count(),
                                [file, &engine = loading.engine, options](const runtime::Sink& sink) {
                                  Text text(file, engine, options);
                                  decode(text, sink);
                                });
  return {items};
}

}  // namespace tilecl::detail
