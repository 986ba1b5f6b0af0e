#include "host/core/modules.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "host/core/refuse.hpp"

namespace tilecl::detail {
namespace {

std::filesystem::path own_folder() {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&own_folder), &own);
  std::error_code ignored;
  return std::filesystem::absolute(own.dli_fname, ignored).parent_path();
}

/// It is found while the library loads, since the program may change its working folder later.
const std::filesystem::path library_folder = own_folder();

}  // namespace

void* module_symbol(std::string_view name, const char* symbol, std::string_view purpose, bool is_global) {
  // The interface is private, so the versions have to be equal.
  const std::filesystem::path file = fmt::format("libtilecl-{}.so." TILECL_VERSION, name);
  std::error_code ignored;
  const std::filesystem::path path = exists(library_folder / file, ignored) ? library_folder / file : file;
  void* module = dlopen(path.c_str(), RTLD_NOW | (is_global ? RTLD_GLOBAL : RTLD_LOCAL));
  void* address = module != nullptr ? dlsym(module, symbol) : nullptr;
  if (address != nullptr) return address;
  throw Error(ErrorKind::machine,
              fmt::format("cannot load {}: {}; install that library, and keep {} beside libtilecl", purpose,
                          dlerror(), file.string()));
}

}  // namespace tilecl::detail
