#pragma once

#include <tilecl/array.hpp>

// Finds and describes the item that an error is about.

namespace tilecl::detail {

/// A position in C order, as its index along each axis.
std::string position_text(const Shape& shape, std::int64_t position);

/// Starts looking for the first item that holds. Its one item is that position, or the array's size.
Array first_true(const Array& condition);
/// Waits for that position, and gives nothing if no item holds, or in a dry run.
std::optional<std::int64_t> first_holding(const Array& condition);

/// The item at a position in C order, as Python writes it.
std::string item_text(const Array& x, std::int64_t position);

}  // namespace tilecl::detail
