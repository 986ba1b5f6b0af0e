#pragma once

#include <string>

#include "suite.hpp"

namespace bench {

// Both give each time, its share of the fastest copy's bandwidth, and tilecl's time over each peer's.
std::string latest_rows(const Suite& suite);  ///< Of a table; the first come with its heading.
std::string as_json(const Suite& suite);

/// False if one of tilecl's answers was wrong.
bool all_correct(const Suite& suite);

}  // namespace bench
