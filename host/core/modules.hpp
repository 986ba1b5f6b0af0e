#pragma once

#include <string_view>

namespace tilecl::detail {

/// A symbol of libtilecl-NAME, which is loaded for good if it is not yet. `purpose` names it in an error.
/// With `is_global`, libraries that are loaded later see its symbols.
void* module_symbol(std::string_view name, const char* symbol, std::string_view purpose,
                    bool is_global = false);

}  // namespace tilecl::detail
