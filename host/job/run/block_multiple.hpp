#pragma once

#include "host/job/language/interpreter.hpp"
#include "host/job/run/steps.hpp"

namespace tilecl::detail {

/// The least number of rows that the step's arrays can lose, again and again, such that `local` still divides
/// `global`. It is 1 if there is none, or no need for one. The arrays are still whole.
std::int64_t block_multiple(const KernelStep& step, const Blocks& blocks, std::size_t axis, std::int64_t rows,
                            Interpreter& interpreter);

}  // namespace tilecl::detail
