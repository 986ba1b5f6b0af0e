#pragma once

#include <atomic>
#include <span>
#include <string>

#include "host/engine/engine.hpp"

namespace tilecl::detail {

/// Gives one notice if converting the items of a file or a stack rounds a whole number, drops an imaginary
/// part, or meets a number beyond the type's range. Items are converted on demand, so the notice comes with
/// the work that reads them. Any thread may use it.
class ConversionWatch {
 public:
  ConversionWatch(Engine& engine, DType dtype) : engine_(engine), dtype_(dtype) {}

  /// That the items are converted to.
  DType dtype() const { return dtype_; }

  void check(const std::string& file, std::span<const std::byte> items, DType own);

 private:
  Engine& engine_;
  DType dtype_;
  std::atomic<bool> has_told_ = false;
};

}  // namespace tilecl::detail
