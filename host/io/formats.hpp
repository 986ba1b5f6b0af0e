#pragma once

#include <filesystem>
#include <tilecl/array.hpp>

#include "runtime/file.hpp"

namespace tilecl::detail {

/// Refuses a path whose ending names no format that can be written.
void check_output_format(const std::filesystem::path& path);

/// Writes the array into a draft, in the format that the draft's name asks for.
void write_draft(const Array& x, const runtime::DraftFile& draft);

}  // namespace tilecl::detail
