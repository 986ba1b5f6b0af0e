#pragma once

#include <functional>
#include <string>
#include <tilecl/dtype.hpp>

namespace tilecl::detail {

/// Decides what becomes of double precision in a context, one of whose devices may lack fp64.
class Precision {
 public:
  /// All devices have fp64.
  Precision() = default;
  /// `device` is the name of one without fp64. `notify` is told of each type that is narrowed.
  Precision(std::string device, std::function<void(const std::string&)> notify)
      : lacks_fp64_(std::move(device)), notify_(std::move(notify)) {}

  bool has_fp64() const { return !notify_; }
  /// For a type that nobody asked for. Without fp64, it gives single precision and a notice.
  DType by_default(DType dtype) const;
  /// For a type that was asked for. Without fp64, double precision is an error.
  DType required(DType dtype, std::string_view subject) const;

 private:
  std::string lacks_fp64_;
  std::function<void(const std::string&)> notify_;
};

}  // namespace tilecl::detail
