#pragma once

#include <tilecl/io.hpp>

#include "runtime/file.hpp"

namespace tilecl::detail {

Array read_npy(const Context& context, runtime::File file, const LoadOptions& options);
void write_npy(const Array& x, const runtime::File& file);

}  // namespace tilecl::detail
