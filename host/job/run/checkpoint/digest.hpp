#pragma once

#include <filesystem>
#include <string>
#include <tilecl/array.hpp>

#include "runtime/base/monitor.hpp"

// Each gives the XXH3 hash of 128 bits, in hexadecimal.
namespace tilecl::detail {

std::string text_digest(std::string_view text);
std::string file_digest(const std::filesystem::path& path, const runtime::Monitor& monitor);
/// Of the items in C order.
std::string items_digest(const Array& x);

}  // namespace tilecl::detail
