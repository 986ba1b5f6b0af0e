#pragma once

#include "host/engine/engine.hpp"
#include "host/io/input_file.hpp"
#include "host/io/table/layout.hpp"

namespace tilecl::detail::table {

/// Recognises from the first rows whatever the options leave open, and refuses what is ambiguous.
Layout layout_of(const InputFile& file, Engine& engine, LoadOptions options, bool as_labels);

}  // namespace tilecl::detail::table
