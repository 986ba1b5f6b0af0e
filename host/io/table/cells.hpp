#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tilecl/dtype.hpp>

#include "host/core/types.hpp"

namespace tilecl::detail::table {

enum class Cell : char {
  empty,
  missing,  ///< NA and its like.
  number,
  unfit,  ///< A number that the type cannot hold exactly.
  word,
};

/// How a table writes its numbers.
struct Notation {
  char decimal = '.';
  bool is_settled = false;  ///< Only then is the other mark taken to part thousands.

  bool operator==(const Notation&) const = default;
};

/// Stores the cell's number in `item`, or NaN for an empty or missing cell if the type has that.
using CellReader = Cell (*)(std::string_view text, Notation notation, std::byte* item);

CellReader reader_for(DType dtype);

template <Element T>
Cell read_cell(std::string_view text, Notation notation, T& value) {
  return reader_for(dtype_of<T>())(text, notation, reinterpret_cast<std::byte*>(&value));
}

/// A number as people write it, spelt as from_chars wants it; or nothing. A fraction of zeros is dropped.
std::optional<std::string> plainly_spelt(std::string_view text, Notation notation);

/// A floating-point or complex type holds every whole number of a smaller size.
constexpr double exact_below(DType dtype) {
  return static_cast<double>(std::uint64_t{1}
                             << traits_of(is_inexact(dtype) ? dtype : DType::float64).digits);
}

/// Gets the numbers from that size on.
using OnLarge = std::function<void(std::size_t column, std::string_view text, double value)>;

/// The quick way through a first line that holds just numbers, with decimal points, to fill `items`. Returns
/// its length, or 0 for any other line or a type that is not real. The text ends in \n.
std::size_t read_plain_line(std::string_view text, char delimiter, DType dtype, std::span<std::byte> items,
                            const OnLarge& on_large);

/// Without spaces, tabs and no-break spaces at either end.
std::string_view trimmed(std::string_view text);

/// Such as #N/A or #DIV/0!, which start no comment.
bool is_spreadsheet_error(std::string_view text);

}  // namespace tilecl::detail::table
