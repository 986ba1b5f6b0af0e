#pragma once

#include "host/io/loading.hpp"
#include "host/io/table/labels.hpp"

namespace tilecl::detail::table {

/// With `labels`, the cells are read as codes in that dictionary.
Items read(const InputFile& file, Engine& engine, const LoadOptions& options, Dictionary* labels);

}  // namespace tilecl::detail::table
