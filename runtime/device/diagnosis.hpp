#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "runtime/device/description.hpp"

namespace tilecl::runtime {

struct Diagnosis {
  std::string text;  ///< The cause and its remedy.
  bool has_card;     ///< Otherwise only a driver hints at one.
};

/// One for each vendor that seems to have a GPU here, but no usable one among `visible`. `root` holds sys,
/// dev and etc.
std::vector<Diagnosis> diagnose(const std::vector<Description>& visible,
                                const std::filesystem::path& root = "/");

}  // namespace tilecl::runtime
