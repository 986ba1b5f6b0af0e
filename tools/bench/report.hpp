#pragma once

#include <string>

#include "suite.hpp"

namespace bench {

// Both give each time, its share of the fastest copy's bandwidth, and tilecl's time over each peer's.
std::string as_table(const Suite& suite);
std::string as_json(const Suite& suite);

/// False if one of tilecl's answers was wrong.
bool all_correct(const Suite& suite);

}  // namespace bench
