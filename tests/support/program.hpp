#pragma once

#include <string>

#include "tests/support/support.hpp"

namespace support {

struct Outcome {
  int status = 0;
  std::string output;
  std::string errors;

  bool says(const std::string& word) const { return errors.find(word) != std::string::npos; }
};

/// Runs a shell command in the folder, where `tilecl` is the program that was built with the tests.
Outcome shell(const Folder& folder, const std::string& command);

}  // namespace support
