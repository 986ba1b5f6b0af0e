#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "tests/fuzz/targets.hpp"

// libFuzzer's entry points; tools/fuzz runs them.

namespace {

const fuzz::Target* chosen = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chooses these names.

/// Chooses $TILECL_FUZZ_TARGET, and puts its seeds into the corpus, which is the last argument.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const char* name = std::getenv("TILECL_FUZZ_TARGET");
  const auto found = std::ranges::find(fuzz::targets(), name != nullptr ? name : "", &fuzz::Target::name);
  if (found == fuzz::targets().end()) throw std::invalid_argument("TILECL_FUZZ_TARGET names no target");
  chosen = &*found;
  for (std::size_t seed = 0; seed < chosen->seeds.size(); ++seed)
    std::ofstream(std::string((*arguments)[*count - 1]) + "/seed-" + std::to_string(seed))
        << chosen->seeds[seed];
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  accepts(*chosen, {reinterpret_cast<const char*>(bytes), size});
  return 0;
}

// NOLINTEND(readability-identifier-naming)
