// CMake builds this once for each library, and names that one's header and list.
#include <tilecl/export.h>

#include TILECL_LIBRARY_HEADER

extern "C" TILECL_API const tilecl::detail::TILECL_LIBRARY_SYMBOLS* tilecl_library_symbols() {
  static constexpr tilecl::detail::TILECL_LIBRARY_SYMBOLS symbols;
  return &symbols;
}
