#pragma once

#include "host/core/reducer.hpp"

namespace tilecl::detail {

/// The switches of the files in kernels/reduce/reducers/, under the names that they use. Checkpoints store
/// them by their places, so a new one goes last.
struct Switches {
  bool largest = false;
  bool skip_nan = false;
  bool take_root = false;
  bool standardise = false;
  bool to_odd = false;
};

/// The OpenCL source of a file of kernels/reduce/reducers/. Integers are combined in 32 or 64 bits.
std::string reducer_source(std::string_view file, DType dtype, DType result, const Switches& switches);

/// The reducer of that name, whose descriptor in reducers.cpp has to take the type.
Reducer make_reducer(std::string_view name, DType dtype, const Switches& switches = {}, double ddof = 0);
/// The same from Reducer::switch_bits, whose bit n is the member n of Switches.
Reducer remade_reducer(std::string_view name, DType dtype, unsigned switch_bits, double ddof);

}  // namespace tilecl::detail
