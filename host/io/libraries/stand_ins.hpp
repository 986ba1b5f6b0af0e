#pragma once

#include <string_view>

#include "host/core/modules.hpp"

// The libraries of file formats are loaded when a file first needs them. Each is linked to a module, which
// hands over the addresses of its symbols. Within tilecl::detail their names mean stand-ins that call through
// those, so code reads as if it were linked; a symbol that is missing from its list fails to link.
namespace tilecl::detail {

template <class Symbols>
const Symbols& loaded() {
  static const auto* symbols = reinterpret_cast<const Symbols* (*)()>(
      module_symbol(Symbols::module, "tilecl_library_symbols", Symbols::purpose))();
  return *symbols;
}

template <auto member>
struct StandIn;

/// It converts to the function or the variable, and can therefore be called or read.
template <class Symbols, class Symbol, Symbol* Symbols::*member>
struct StandIn<member> {
  operator Symbol&() const { return *(loaded<Symbols>().*member); }
};

}  // namespace tilecl::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names that are being declared.
#define TILECL_ADDRESS(Symbols, name) decltype(&::name) name = &::name;
#define TILECL_STAND_IN(Symbols, name) inline constexpr StandIn<&Symbols::name> name{};

/// `EACH(APPLY, Symbols)` applies a macro to each symbol of the library.
#define TILECL_LIBRARY(Symbols, module_name, files, EACH)   \
  struct Symbols {                                          \
    static constexpr std::string_view module = module_name; \
    static constexpr std::string_view purpose = files;      \
    EACH(TILECL_ADDRESS, Symbols)                           \
  };                                                        \
  EACH(TILECL_STAND_IN, Symbols)
// NOLINTEND(bugprone-macro-parentheses)
