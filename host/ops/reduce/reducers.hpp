#pragma once

#include "host/core/reducer.hpp"

namespace tilecl::detail {

/// The files of kernels/reduce/reducers/.
enum class ReducerKind { sum, product, mean, extreme, extreme_position, moments, norm };

/// Their switches, under the names that they use.
struct Switches {
  bool largest = false;
  bool skip_nan = false;
  bool take_root = false;
  bool standardise = false;
};

/// The OpenCL source of a file of kernels/reduce/reducers/. Integers are combined in 32 or 64 bits.
std::string reducer_source(std::string_view file, DType dtype, DType result, const Switches& switches);

/// `sum` and `product` take int64, uint64 and inexact types, `mean` inexact ones, `moments` and `norm` real
/// ones.
Reducer make_reducer(ReducerKind kind, DType dtype, const Switches& switches = {}, double ddof = 0);

}  // namespace tilecl::detail
