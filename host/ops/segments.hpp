#pragma once

#include <tilecl/array.hpp>

namespace tilecl::detail {

/// The offsets of segments of an array's rows.
class Offsets {
 public:
  /// Checks the shape and the type.
  Offsets(std::string_view function, const Array& offsets, const Array& x);

  /// As int64.
  const Array& values() const { return values_; }
  std::int64_t segments() const { return values_.size() - 1; }
  /// Refuses offsets that fall or lie outside the rows. It waits for the device.
  void check() const;

 private:
  std::string_view function_;
  Array given_;
  Array values_;
  std::int64_t rows_;
};

}  // namespace tilecl::detail
