#include "host/engine/precision.hpp"

#include "host/core/refuse.hpp"
#include "host/core/types.hpp"

namespace tilecl::detail {

DType Precision::by_default(DType dtype) const {
  if (has_fp64() || !needs_fp64(dtype)) return dtype;
  notify_(
      fmt::format("{} has no fp64, so results that would be float64 by default are float32, "
                  "which holds whole numbers only up to 2**24",
                  lacks_fp64_));
  return dtype == DType::float64 ? DType::float32 : DType::complex64;
}

DType Precision::required(DType dtype, std::string_view subject) const {
  if (has_fp64() || !needs_fp64(dtype)) return dtype;
  refuse(
      ErrorCause::type,
      "{}: {} needs fp64, which {} lacks or has turned off; ask for the dtype {} (for a file, as \"dtype\" "
      "on a job's input), or choose another device",
      subject, name_of(dtype), lacks_fp64_, dtype == DType::float64 ? "float32" : "complex64");
}

}  // namespace tilecl::detail
