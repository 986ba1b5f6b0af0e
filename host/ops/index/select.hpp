#pragma once

#include <tilecl/array.hpp>

namespace tilecl::detail {

/// The values at which the mask holds, as a line in C order. The two are broadcast together.
Array compacted(const Array& values, const Array& mask);

}  // namespace tilecl::detail
