#pragma once

#include <filesystem>
#include <optional>
#include <tilecl/array.hpp>

namespace tilecl {

struct LoadOptions {
  std::optional<DType> dtype{};  ///< Converts the items as they are read.
};

/// Opens a .npy file, whose items are read on demand. It may be replaced, renamed or deleted afterwards;
/// changing it in place makes later reads fail.
TILECL_API Array load(const Context& context, const std::filesystem::path& path,
                      const LoadOptions& options = {});

/// Writes a .npy file, which appears whole or not at all.
TILECL_API void save(const Array& x, const std::filesystem::path& path);

}  // namespace tilecl
