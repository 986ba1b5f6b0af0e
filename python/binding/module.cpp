#include "parts.hpp"

NB_MODULE(_core, module) {
  using namespace tilecl::python;
  // Arrays in globals and in daemon threads may outlive the interpreter.
  nb::set_leak_warnings(false);
  bind_interpreter(module);
  bind_contexts(module);
  bind_arrays(module);
  bind_dlpack(module);
  bind_functions(module);
  bind_files(module);
  bind_programs(module);
}
