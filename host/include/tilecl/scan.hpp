#pragma once

#include <tilecl/program.hpp>

// Running totals. Each fuses with the expression that it scans, and returns before the device is done.
namespace tilecl {

struct ScanOptions {
  std::optional<int> axis{};  ///< Without one, the items are taken in C order and the result is a line.
  /// The items are cast to it. By default, sums and products of integers take 64 bits.
  std::optional<DType> dtype{};
  bool exclusive = false;  ///< Each result leaves out its own item, so the first is the identity.
};

struct DiffOptions {
  std::int64_t n = 1;  ///< How many times the differences are taken.
  int axis = -1;
};

TILECL_API Array cumsum(const Array& x, const ScanOptions& options = {});
TILECL_API Array cumprod(const Array& x, const ScanOptions& options = {});
TILECL_API Array cummin(const Array& x, const ScanOptions& options = {});
TILECL_API Array cummax(const Array& x, const ScanOptions& options = {});
TILECL_API Array scan(const Array& x, const Operator& operation, const ScanOptions& options = {});

/// Each item less the one before it, or for bools whether they differ. The axis loses n items, or all it has.
/// The work grows as n times the size.
TILECL_API Array diff(const Array& x, const DiffOptions& options = {});

}  // namespace tilecl
