#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fuzz {

/// A parser of ours. On any bytes it has to return, or throw a tilecl::Error that blames the input.
struct Target {
  std::string name;
  void (*parse)(std::string_view bytes);
  std::vector<std::string> seeds;
};

const std::vector<Target>& targets();

/// False if the bytes were refused. Any other failure is thrown.
bool accepts(const Target& target, std::string_view bytes);

}  // namespace fuzz
