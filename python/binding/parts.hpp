#pragma once

#include "interpreter.hpp"

// The parts of tilecl._core. python/tilecl/_core.pyi lists what they define.
namespace tilecl::python {

void bind_contexts(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_dlpack(nb::module_& module);
void bind_functions(nb::module_& module);
void bind_files(nb::module_& module);
void bind_programs(nb::module_& module);

}  // namespace tilecl::python
