#pragma once

#include <filesystem>

#include "host/io/endings.hpp"
#include "host/io/writers.hpp"

namespace tilecl::detail {

/// Nothing if the path names anything but a sparse matrix.
std::optional<Sparse> load_if_sparse(const Context& context, const std::filesystem::path& path,
                                     const LoadOptions& options);

/// Refuses a path whose ending names no format that can be written.
void check_output_format(const std::filesystem::path& path);

/// Whether several arrays may go into one file of this format.
bool has_keys(const std::filesystem::path& path);

// Whether this format takes a Saved that has `columns`, or a `matrix`.
bool holds_columns(const std::filesystem::path& path);
bool holds_sparse(const std::filesystem::path& path);

/// Refuses an array or options that the path's format cannot take.
void check_output(const Saved& saved, const std::filesystem::path& path);

/// Writes checked arrays into a draft, in the format that the draft's name asks for.
void write_draft(const std::vector<Saved>& arrays, runtime::DraftFile& draft);

/// Checks, writes and publishes a file of one output.
void save_alone(const Saved& saved, const std::filesystem::path& path);

}  // namespace tilecl::detail
