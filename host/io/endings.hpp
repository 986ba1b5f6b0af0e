#pragma once

#include <filesystem>
#include <tilecl/io.hpp>

// Which format a path asks for.

namespace tilecl::detail {

enum class Format { raw, npy, npz, hdf5, table, matrix_market, png, tiff, jpeg, recording, json };

inline bool has_members(Format format) { return format == Format::npz || format == Format::hdf5; }

/// In lower case, with its dot.
std::string ending_of(const std::filesystem::path& file);
/// Whether any offset or shape has a file of this ending read as raw values.
bool may_be_raw(const std::filesystem::path& file);

/// By the ending alone.
Format format_of(const std::filesystem::path& file);
Format input_format(const std::filesystem::path& file, const LoadOptions& options);
/// It refuses a path that cannot be written.
Format output_format(const std::filesystem::path& file);

}  // namespace tilecl::detail
