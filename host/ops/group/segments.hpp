#pragma once

#include <tilecl/array.hpp>
#include "host/core/reducer.hpp"
#include "runtime/device.hpp"

namespace tilecl::detail {

/// What spans have left of `count` segments, as kernels/group/close_segments.cl takes it.
struct OpenSpans {
  std::int64_t spans;
  std::int64_t count;
  std::int64_t columns;
  runtime::Buffer results;
  runtime::Buffer states;
  runtime::Buffer segments;
  // For a check of the offsets, if there is to be one.
  runtime::Buffer offsets{};
  std::int64_t rows = 0;
  runtime::Buffer is_bad{};
};

/// Adds the open states to their segments' results.
void close_segments(runtime::Device& device, const Reducer& reducer, DType dtype, const OpenSpans& open);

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
