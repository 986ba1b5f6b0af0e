#pragma once

#include "host/codegen/parameters.hpp"

namespace tilecl::detail {

/// Sets the form's ties from the layouts of one tile, which are in the order of the domain's axes. With them
/// the compiler sees which loads of a patch are the same, and which are the same in every step of a loop.
void tie_inputs(KernelForm& form, const Expression& expression, const Shape& extents,
                std::span<const Binding> bindings);

}  // namespace tilecl::detail
