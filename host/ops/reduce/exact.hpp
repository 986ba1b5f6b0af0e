#pragma once

#include <tilecl/reduce.hpp>

namespace tilecl::detail {

// sum() and mean() with `exact`.
Array exact_sum(const Array& x, const ReduceOptions& options);
Array exact_mean(const Array& x, const ReduceOptions& options);

}  // namespace tilecl::detail
