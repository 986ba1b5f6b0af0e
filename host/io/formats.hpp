#pragma once

#include <filesystem>

#include "host/io/writers.hpp"

namespace tilecl::detail {

/// Nothing if the path names anything but a sparse matrix.
std::optional<Sparse> load_if_sparse(const Context& context, const std::filesystem::path& path,
                                     const LoadOptions& options);

/// Refuses a path whose ending names no format that can be written.
void check_output_format(const std::filesystem::path& path);

/// Whether several arrays may go into one file of this format.
bool has_keys(const std::filesystem::path& path);

/// Refuses an array or options that the path's format cannot take.
void check_output(const Saved& saved, const std::filesystem::path& path);

/// Writes checked arrays into a draft, in the format that the draft's name asks for.
void write_draft(const std::vector<Saved>& arrays, runtime::DraftFile& draft);

}  // namespace tilecl::detail
