#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fuzz {

/// A parser of ours, or a reader with its library. On any bytes it has to return, or throw a tilecl::Error
/// that blames the input.
struct Target {
  std::string name;
  void (*parse)(std::string_view bytes);
  std::vector<std::string> seeds;
};

const std::vector<Target>& targets();

/// Whether this build lacks its library.
bool is_left_out(const Target& target);

/// False if the bytes were refused. Any other failure is thrown.
bool accepts(const Target& target, std::string_view bytes);

}  // namespace fuzz
