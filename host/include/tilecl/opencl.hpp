#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <tilecl/array.hpp>

// For programs that use OpenCL themselves, and share their queue and buffers with tilecl.

namespace tilecl {

/// A context that computes on this in-order queue, which it retains. Its work is ordered with the program's
/// own commands there. The options must name no device and no cluster.
TILECL_API Context adopt(cl_command_queue queue, const ContextOptions& options = {});

/// The array whose items lie in C order at the start of a buffer of an adopted context. It retains the buffer
/// and reads it in place. It never writes it: an assignment or a kernel's write goes to a private copy. The
/// items of a bool array have to be 0 or 1.
///
/// Before the program changes the buffer, it has to eval() the arrays that it still needs, which then no
/// longer depend on it; so eval() copies a mere view. Afterwards it borrows the buffer again.
TILECL_API Array borrow(const Context& context, cl_mem buffer, DType dtype, const Shape& shape);

/// Enqueues the work that puts x, in C order, at the start of a buffer of its adopted context. An expression
/// is computed straight into the buffer, unless it also reads it.
TILECL_API void copy_to(const Array& x, cl_mem buffer);

}  // namespace tilecl
