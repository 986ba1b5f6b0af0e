#pragma once

#include "host/array/reducer.hpp"

namespace tilecl::detail {

/// The files of kernels/reducers/.
enum class ReducerKind { sum, product, mean, extreme, extreme_position, moments, norm };

/// Their switches, under the names that they use.
struct Switches {
  bool largest = false;
  bool skip_nan = false;
  bool take_root = false;
  bool standardise = false;
};

/// `sum` and `product` take int64, uint64 and inexact types, `mean` inexact ones, `moments` and `norm` real
/// ones.
Reducer make_reducer(ReducerKind kind, DType dtype, const Switches& switches = {}, double ddof = 0);

}  // namespace tilecl::detail
