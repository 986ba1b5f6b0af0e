#pragma once

#include <optional>
#include <string>

#include "host/io/input_file.hpp"

namespace tilecl::detail {

/// A well-known format that tilecl does not read, or not under this file's name.
struct Foreign {
  std::string_view title;   ///< Such as "a GIF image".
  std::string_view remedy;  ///< How to get it read.
  bool fits_ending = false;
  bool fits_content = false;
  bool is_hdf5 = false;
};

/// What the file's ending or its first bytes say that it is.
std::optional<Foreign> foreign_format(const InputFile& file);

}  // namespace tilecl::detail
